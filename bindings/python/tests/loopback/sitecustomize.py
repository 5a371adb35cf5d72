"""On PYTHONPATH, this makes a process fail if it binds or connects beyond loopback."""

import socket
import sys


def refuse_other_hosts(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        own, address = arguments
        if own.family != socket.AF_UNIX and address[0] not in ("127.0.0.1", "::1"):
            raise RuntimeError(f"{event} to {address}")


sys.addaudithook(refuse_other_hosts)
