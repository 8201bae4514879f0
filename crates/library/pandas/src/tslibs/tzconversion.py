"""Giving wall times a zone, and choosing for those that it skips or repeats."""

from datetime import timedelta, tzinfo

import numpy as np
from pandas._libs import _time
from pandas._libs._time_common import MAX, NANO, NAT, PER_SECOND, api
from pandas._libs.tslibs.np_datetime import OutOfBoundsDatetime, moment_text
from pandas._libs.tslibs.timezones import is_utc

NONEXISTENT_CHOICES = ("raise", "NaT", "shift_forward", "shift_backward")


def tz_convert_from_utc_single(utc_val: int, tz: tzinfo, creso: int = NANO) -> int:
    return int(_time.to_wall(np.array(utc_val, dtype="i8"), creso, tz)[()])


def _shown(count: int, reso: int) -> object:
    return api.Timestamp._from_value_and_reso(count, reso, None)


def _overflow(count: int, reso: int, target: str = "") -> OutOfBoundsDatetime:
    verb, limit = ("overflows", MAX) if count > 0 else ("underflows", NAT + 1)
    moment = moment_text(count // PER_SECOND[reso])
    return OutOfBoundsDatetime(f"Converting {moment}{target} {verb} past {_shown(limit, reso)}")


def _refuse_wall(utc: int, reso: int, tz: tzinfo) -> None:
    raise _overflow(utc, reso, f" to {tz}")


def _infer_first_passes(walls: np.ndarray, positions: np.ndarray, reso: int) -> np.ndarray:
    """Whether each repeated time is on its first pass. In each run of them, the clock must go back once."""
    is_first = np.zeros(len(positions), dtype=bool)
    for run in np.split(np.arange(len(positions)), np.flatnonzero(np.diff(positions) != 1) + 1):
        switches = np.flatnonzero(np.diff(walls[run]) <= 0)
        if len(switches) > 1:
            raise ValueError(f"There are {len(switches)} dst switches when there should only be 1.")
        if len(run) == 1:
            raise ValueError(f"Cannot infer dst time from {_shown(walls[run[0]], reso)} as there are no repeated times")
        if len(switches) == 0:
            raise ValueError(f"{_shown(walls[run[0]], reso)} is an ambiguous time and cannot be inferred.")
        is_first[run[: switches[0] + 1]] = True
    return is_first


def _repeated(walls: np.ndarray, positions: np.ndarray, changes: np.ndarray, choice: object, reso: int) -> object:
    if isinstance(choice, np.ndarray):
        is_first = choice[positions]
    elif isinstance(choice, bool):
        is_first = choice
    elif choice == "infer":
        is_first = _infer_first_passes(walls, positions, reso)
    elif choice == "NaT":
        return NAT
    else:
        raise ValueError(f"Cannot infer dst time from {_shown(walls[0], reso)}, try using the 'ambiguous' argument")
    return walls - np.where(is_first, changes[:, 1], changes[:, 2]) * PER_SECOND[reso]


def _shifted(wall: int, shift: timedelta, tz: tzinfo, reso: int) -> int:
    wall += api.delta_to_nanoseconds(shift, reso)
    if not NAT < wall <= MAX:
        raise _overflow(wall, reso)
    utc, changes = _time.to_utc(np.array([wall]), reso, tz)
    if not len(changes):
        return utc[0]
    _, before, after = changes.tolist()
    if before == after:
        raise _overflow(wall, reso)
    if before < after:
        raise ValueError(f"The provided timedelta will relocalize on a nonexistent time: {shift}")
    return wall - after * PER_SECOND[reso]


def _skipped(walls: np.ndarray, changes: np.ndarray, choice: object, tz: tzinfo, reso: int) -> object:
    if isinstance(choice, timedelta):
        return [_shifted(wall, choice, tz, reso) for wall in walls.tolist()]
    if choice in ("shift_forward", "shift_backward"):
        return changes[:, 0] * PER_SECOND[reso] - (choice == "shift_backward")
    if choice == "NaT":
        return NAT
    raise ValueError(
        f"{_shown(walls[0], reso)} is a nonexistent time due to daylight savings time. "
        "Try using the 'nonexistent' argument."
    )


def tz_localize_to_utc(
    vals: np.ndarray, tz: tzinfo | None, ambiguous: object = None, nonexistent: object = None, creso: int = NANO
) -> np.ndarray:
    if tz is None or is_utc(tz) or vals.size == 0:
        return vals.copy()
    if not isinstance(ambiguous, str) and hasattr(ambiguous, "__iter__"):
        if len(ambiguous) != len(vals):
            raise ValueError("Length of ambiguous bool-array must be the same size as vals")
        ambiguous = np.asarray(ambiguous, dtype=bool)
    elif isinstance(ambiguous, np.bool_):
        ambiguous = bool(ambiguous)
    if not (nonexistent is None or isinstance(nonexistent, timedelta) or nonexistent in NONEXISTENT_CHOICES):
        raise ValueError(
            "nonexistent must be one of {'NaT', 'raise', 'shift_forward', shift_backward} or a timedelta object"
        )

    result, changes = _time.to_utc(vals, creso, tz)
    if not len(changes):
        return result
    changes = changes.reshape(-1, 3)
    positions = np.flatnonzero((result == NAT) & (vals != NAT))
    walls, jumps = vals[positions], changes[:, 2] - changes[:, 1]
    if (jumps == 0).any():
        raise _overflow(int(walls[jumps == 0][0]), creso)
    if (back := jumps < 0).any():
        result[positions[back]] = _repeated(walls[back], positions[back], changes[back], ambiguous, creso)
    if (ahead := jumps > 0).any():
        result[positions[ahead]] = _skipped(walls[ahead], changes[ahead], nonexistent, tz, creso)
    return result


def localize_one(wall: int, reso: int, tz: tzinfo, ambiguous: object = "raise", nonexistent: object = "raise") -> int:
    utc = _time.one_to_utc(wall, reso, tz)
    if utc is not None:
        return utc
    if tz.utcoffset(None) is not None:
        raise api.np_datetime.out_of_bounds(reso, _shown(wall, reso))
    return int(tz_localize_to_utc(np.array([wall]), tz, ambiguous, nonexistent, reso)[0])
