"""Programs that outlive their process, as Temporal workflows. It needs the extra `montane[temporal]`.

The workflow never runs the interpreter, so a replay runs no code. An activity takes the program from one pause to the
next and returns its dump; the workflow then makes the calls that it waits for, each as an activity, a timer or a signal.
"""

from ._messages import Outcome, Program
from ._plugin import MontanePlugin
from ._tools import Tool
from ._workflow import ProgramWorkflow

__all__ = ["MontanePlugin", "Outcome", "Program", "ProgramWorkflow", "Tool"]
