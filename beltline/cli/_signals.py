import signal
import threading


def stop_on_signal(stop: threading.Event | None = None) -> threading.Event:
    """An event that Ctrl-C, SIGTERM and a closed terminal set."""
    stop = stop or threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # nohup
            signal.signal(number, lambda *_: stop.set())
    return stop
