"""What only a check's adapter has: it says what it is stuck on, and checks a stream's marks."""

from offloadbench.build.adapter.interfaces import OutputStream, RegisterBus
from offloadbench.build.adapter.steps import Sequencer
from offloadbench.spec.described import TEXT

_WAITING = '"check_waiting.svh"'


def watch(sequencer: Sequencer, text_stream: OutputStream | None) -> None:
    wiring = sequencer.wiring
    wiring.parts.add(_WAITING)
    wiring.declarations.append(f"`include {_WAITING}")
    wiring.clocked.append(f"{wiring.declare('was_reset_q')} <= rst_i;")
    if any(state.step.until for state in sequencer.states):
        # Whether the register that is polled has answered at all.
        answered = f"has_begun_q && ({RegisterBus.DONE} || was_answered)"
        wiring.clocked.append(f"{wiring.declare('was_answered')} <= {answered};")
    causes = [
        (f"{state.runs} && {condition}", f"at {state.where} ({state.step}), {sentence}")
        for state in sequencer.states
        for condition, sentence in state.waits
    ]
    if text_stream:
        causes.append(("output_due", f"{text_stream.stuck()}, though text is due"))
        _check_marks(sequencer, text_stream)
    causes.append(("output_due", "text is due, and no step takes it"))
    causes.append(("in_valid_i", "input is left, and no step takes it"))
    says = " else ".join(f'if ({condition}) say("{sentence}");' for condition, sentence in causes)
    wiring.clocked.append(f"if (rst_i && !was_reset_q) begin {says} end")


def _check_marks(sequencer: Sequencer, stream: OutputStream) -> None:
    """The adapter counts bytes and needs none of these, but the user's own system may."""
    ports, word = stream.ports, f"from_{stream.name}"
    has_more = any(
        state.step.receive not in (None, TEXT) and state.step.source == stream.name
        for state in sequencer.states
    )
    checks = {}
    if size := ports.keep or ports.count:
        checks[f"{word}_bytes != output_bytes"] = (
            f'"{size} shows %0d bytes, where the text has %0d", {word}_bytes, output_bytes'
        )
    # Where the tag follows, either word may be called the last.
    if ports.last and not has_more:
        checks[f"{word}_last != (output_last && all_in)"] = (
            f'"{ports.last} is %0d with a word that is%s the last", '
            f'{word}_last, {word}_last ? string\'(" not") : string\'("")'
        )
    for condition, message in checks.items():
        sequencer.wiring.clocked.append(
            f"if ({stream.valid} && output_ready && {condition}) $fatal(1, {message});"
        )
