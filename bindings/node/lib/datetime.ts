/** The types of Python's `datetime`, with all their fields. A `Date` has neither microseconds nor a zone. */

export class MontyDate {
  constructor(
    readonly year: number,
    /** From 1. */
    readonly month: number,
    readonly day: number,
  ) {}
}

export class MontyTimeDelta {
  constructor(
    readonly days: number,
    readonly seconds = 0,
    readonly microseconds = 0,
  ) {}

  totalSeconds(): number {
    return this.days * 86_400 + this.seconds + this.microseconds / 1e6
  }
}

/** A fixed offset from UTC. */
export class MontyTimeZone {
  constructor(
    readonly offset: MontyTimeDelta,
    readonly name: string | null = null,
  ) {}
}

export class MontyZoneInfo {
  constructor(
    /** An IANA name. */
    readonly key: string,
  ) {}
}

export type TzInfo = MontyTimeZone | MontyZoneInfo | null

export class MontyTime {
  constructor(
    readonly hour = 0,
    readonly minute = 0,
    readonly second = 0,
    readonly microsecond = 0,
    readonly tzinfo: TzInfo = null,
    readonly fold = 0,
  ) {}
}

export class MontyDateTime {
  constructor(
    readonly year: number,
    /** From 1. */
    readonly month: number,
    readonly day: number,
    readonly hour = 0,
    readonly minute = 0,
    readonly second = 0,
    readonly microsecond = 0,
    readonly tzinfo: TzInfo = null,
    readonly fold = 0,
  ) {}

  /** The same moment, in UTC. */
  static fromDate(date: Date): MontyDateTime {
    if (Number.isNaN(date.getTime())) throw new RangeError('it is an invalid date')
    const day = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()] as const
    const time = [date.getUTCHours(), date.getUTCMinutes(), date.getUTCSeconds()] as const
    return new MontyDateTime(
      ...day,
      ...time,
      date.getUTCMilliseconds() * 1000,
      new MontyTimeZone(new MontyTimeDelta(0)),
    )
  }

  /** The same moment, to the millisecond. A naive datetime is taken to be in UTC. */
  toDate(): Date {
    // `Date.UTC` would take the years below 100 for those of the twentieth century.
    const clock = new Date(0)
    clock.setUTCFullYear(this.year, this.month - 1, this.day)
    const local = clock.setUTCHours(this.hour, this.minute, this.second, Math.floor(this.microsecond / 1000))
    const zone = this.tzinfo
    if (zone instanceof MontyZoneInfo) return new Date(local - offsetOfLocalTime(zone.key, local, this.fold))
    return new Date(local - 1000 * (zone?.offset.totalSeconds() ?? 0))
  }
}

/** In milliseconds. In a gap or a repeated hour, `fold` picks the offset before or after the change, as in Python. */
function offsetOfLocalTime(timeZone: string, local: number, fold: number): number {
  const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' })
  const offsetAt = (moment: number) => {
    const [, sign, hours = 0, minutes = 0, seconds = 0] =
      /GMT(.)(\d+):(\d+)(?::(\d+))?/.exec(format.format(moment)) ?? []
    return (sign === '+' ? 1000 : -1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds))
  }
  const [before, after] = [offsetAt(local - 86_400_000), offsetAt(local + 86_400_000)]
  const [preferred, other] = fold ? [after, before] : [before, after]
  const fits = (offset: number) => offsetAt(local - offset) === offset
  return !fits(preferred) && fits(other) ? other : preferred
}
