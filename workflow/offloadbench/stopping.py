"""Every signal that asks a program to end does so soon, and leaves no process behind."""

import atexit
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress

STOPPED = 130
SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


def say(text: str) -> None:
    """From a signal's handler: past any buffer, and to a terminal that may have hung up."""
    with suppress(OSError):
        os.write(2, f"{text}\n".encode())


def kill_tree(child: int) -> None:
    """A process that we started, with all that it has started."""
    import psutil

    root = psutil.Process(child)
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.Error):
            process.kill()


def stop_on_signals(seconds: float, first: Callable[[], None] = lambda: None) -> None:
    """Raises KeyboardInterrupt once, so that the program tidies up. It has `seconds` for that."""

    def stop(*_: object) -> None:
        # A terminal signals every process, and the workflow then signals its jobs again.
        for each in SIGNALS:
            signal.signal(each, lambda *_: None)
        # Imported here, since every job pays for this module.
        import psutil

        # Listed now: once a child has ended, its own children are no longer ours.
        started = psutil.Process().children(recursive=True)

        def end_them(patience: float) -> None:
            for end in (psutil.Process.terminate, psutil.Process.kill):
                for process in started:
                    with suppress(psutil.Error):
                        end(process)
                psutil.wait_procs(started, timeout=patience)

        def give_up() -> None:
            end_them(0)
            os._exit(STOPPED)

        atexit.register(end_them, 0.2)
        limit = threading.Timer(seconds, give_up)
        limit.daemon = True
        limit.start()
        first()
        raise KeyboardInterrupt

    for each in SIGNALS:
        # nohup, and a shell's background jobs, ignore some on purpose.
        if signal.getsignal(each) != signal.SIG_IGN:
            signal.signal(each, stop)
