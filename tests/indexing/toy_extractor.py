"""An extractor whose facts spell out every answer that it got, so that any stale fact shows."""

import os
import re
import signal
import time

from xnav.languages.surroundings import Extraction
from xnav.model import XnavError


def extract(path, data, surroundings):
    misbehave(data)
    answers = {}
    pending = re.findall(rb"\w+", data)
    for spelled in re.findall(r'#include "(.*?)"', data.decode(errors="replace")):
        if fragment := surroundings.fragment(spelled):
            answers[spelled.encode()] = fragment
            pending += re.findall(rb"\w+", fragment[1])
    while pending:
        name = pending.pop()
        if name not in answers and surroundings.may_define(name) and (texts := surroundings.macro_texts(name)):
            answers[name] = list(texts)
            pending += re.findall(rb"\w+", b" ".join(texts).replace(b"##", b""))
    declared = sorted(set(re.findall(r"int (\w+)", data.decode(errors="replace") + ascii(answers))))
    return Extraction(ascii((data, sorted(answers.items()))).encode(), declared, len(declared))


def misbehave(data):
    if b"please_crash" in data:
        os.kill(os.getpid(), signal.SIGKILL)
    while b"please_spin" in data:
        pass
    if found := re.search(rb"please_sleep (\S+)", data):
        with open(found[1], "w") as file:
            file.write(f"{os.getpid()}\n")
        time.sleep(600)
    if b"please_refuse" in data:
        raise XnavError("nested too deeply")
    if b"please_raise" in data:
        raise KeyError("oops")
