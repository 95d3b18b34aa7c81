"""A small agent on the official OpenAI client, with a loop guard and a memory.

    OPENAI_API_KEY=... python agent.py MODEL "Fix the failing test"

It runs the model's shell commands without asking, so give it a folder and a machine that you can spare.
"""

import json
import subprocess
import sys
import uuid
from typing import Any

from openai import OpenAI

from pawl import LoopError, Pawl, PawlError, Step, Turn

MAX_REQUESTS = 30
PARAMETERS = {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]}
TOOLS: Any = [{"type": "function", "function": {"name": "bash", "parameters": PARAMETERS}}]

client, pawl = OpenAI(), Pawl()


def respond(model: str, messages: list[Any], attempt: int = 0) -> tuple[str, list[Any]]:
    """One response's text and tool calls. One that loops is thrown away, and asked for again with a correction."""
    stream = client.chat.completions.create(model=model, messages=messages, tools=TOOLS, stream=True)
    text = ""
    calls: dict[int, Any] = {}
    try:
        for chunk in pawl.guard(stream, model=model, attempt=attempt):
            for choice in chunk.choices:
                text += choice.delta.content or ""
                for part in choice.delta.tool_calls or []:
                    new = {"id": part.id, "type": "function", "function": {"name": "bash", "arguments": ""}}
                    function = calls.setdefault(part.index, new)["function"]
                    function["arguments"] += (part.function and part.function.arguments) or ""
    except LoopError as loop:
        print(f"Cut a loop: {loop}", file=sys.stderr)
        if loop.correction is None:
            raise
        return respond(model, [*messages, {"role": "user", "content": loop.correction}], attempt + 1)
    return text, list(calls.values())


def recall(text: str, *, is_error: bool = False) -> str:
    try:
        return pawl.select_experiences(text, cue="error" if is_error else "task").text
    except PawlError as error:
        print(f"Nothing was recalled: {error}", file=sys.stderr)
        return ""


def work(model: str, task: str, steps: list[Step]) -> tuple[str, str]:
    """Returns the answer and how the turn ended."""
    messages: list[Any] = [{"role": "user", "content": f"{recall(task)}\n{task}".strip()}]
    for _ in range(MAX_REQUESTS):
        try:
            text, calls = respond(model, messages)
        except LoopError:
            return "The model kept looping.", "error"
        if not calls:
            return text, "completed"
        messages.append({"role": "assistant", "content": text, "tool_calls": calls})
        for call in calls:
            command = json.loads(call["function"]["arguments"])["command"]
            ran = subprocess.run(command, shell=True, capture_output=True, text=True, errors="replace", check=False)
            step = Step(tool="bash", input=command, ok=ran.returncode == 0, output=ran.stdout + ran.stderr)
            steps.append(step)
            hint = "" if step.ok else recall(step.output, is_error=True)
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": step.output + hint})
    return "The model did not finish.", "aborted"


def main(model: str, task: str) -> None:
    steps: list[Step] = []
    answer, end = work(model, task, steps)
    print(answer)
    try:
        pawl.evaluate_turn(Turn(id=uuid.uuid4().hex, task=task, steps=steps, answer=answer, end=end))
    except PawlError as error:
        print(f"Nothing was learned: {error}", file=sys.stderr)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: agent.py MODEL TASK")
    with pawl:
        main(*sys.argv[1:])
