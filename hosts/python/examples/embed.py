import itertools
import uuid

from pawl import LoopError, Pawl, Step, Turn

pawl, task = Pawl(), "Fix the failing checkout test"
print(pawl.select_experiences(task).text)  # goes into the prompt
try:
    answer = "".join(pawl.guard(itertools.repeat("Let me check the total once more. ")))
except LoopError as loop:
    print(f"cut after {loop.verdict.offset} characters")
steps = [
    Step(tool="bash", input="pytest", ok=False, output="Error: TZ is not set"),
    Step(tool="bash", input="TZ=UTC pytest", ok=True, output="12 passed"),
]
print(pawl.evaluate_turn(Turn(id=uuid.uuid4().hex, task=task, steps=steps, answer="Fixed.", end="completed")).verdict)
