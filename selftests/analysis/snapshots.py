#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The first finding of a snapshot says what it was taken for."""

import signal

from asking import ask, report
from harness import equal, main
from story import Story, ns
from traces import event, futex, generic, marker, span, track

CORE_DUMPED = 0x80


def database():
    """db is slow, so there is another alarm that could come first."""
    story = Story(1000)
    story.process(10, "db", threads=[11])
    story.process(20, "sh")
    story.wait(10, 100, 800, "futex", futex(10, 8, True), by=11)
    story.add(track(1, "Flight recorder"))
    return story


def fire(story, text, tid, ms=1000, category="trigger", **notes):
    story.add(event(ns(ms), 1, "TYPE_INSTANT", f"trigger {text}", category,
                    tid=tid, **notes))


def told(story, options=""):
    story.save()
    return [(each["kind"], each["text"])
            for each in report(options)["findings"]]


def test_a_death_whose_exit_is_not_in_the_file():
    for text, tid, status, sentence in [
            ("crash", 10, signal.SIGSEGV | CORE_DUMPED,
             "db[10] crashed with SIGSEGV."),
            ("crash", 11, signal.SIGABRT,
             "db[10] crashed with SIGABRT in its thread db[11]."),
            ("crash (before this file)", 77, signal.SIGBUS,
             "gone[77] crashed with SIGBUS."),
            ("exit", 10, 3 << 8, "db[10] exited with status 3."),
            ("exit", 10, 40, "db[10] was killed by signal 40."),
            ("oom", 10, signal.SIGKILL,
             "db[10] was killed for lack of memory. Give it more memory; "
             "--heap user shows what takes it.")]:
        story = database()
        fire(story, text, tid, status=status, comm="gone")
        equal(told(story)[0], (text.split()[0], sentence))
        assert report()["findings"][0]["alarm"]


def test_a_death_is_told_once():
    story = database()
    story.add(generic(900, 20, "signal_sent", pid=10, sig=6, code=0),
              generic(950, 10, "exit", status=6))
    fire(story, "crash", 10, 901, status=6)
    findings = told(story)
    equal(findings[0], ("crash", "db[10] crashed with SIGABRT, sent by "
                        "sh[20]."))
    assert "killed" not in dict(findings)
    assert "crash" not in dict(told(story, "--comm sh"))
    assert "crash" not in dict(told(story, "--end 500ms"))

    story = database()
    story.add(generic(900, 20, "oom_kill", pid=10, cgroup="/db", limit=4096))
    fire(story, "oom", 10, 900, status=9)
    findings = told(story)
    assert "the cgroup /db was at its limit" in findings[0][1]
    equal([kind for kind, _ in findings].count("oom"), 1)


def test_what_was_too_slow_is_the_subject():
    for text, words in [("fsync", "fsync"), ("wait:lock", "wait"),
                        ("slice:GET /", "slice 'GET /'")]:
        story = database()
        story.wait(20, 700, 900, "fsync", function="wait_on_buffer",
                   ending="device")
        story.add(track(2, "fsync"), marker(ns(650), 20, "B|20|GET /"),
                  span(ns(650), ns(900), 2, "fsync /a", "fsync", path="/a",
                       tid=20), marker(ns(900), 20, "E|20"))
        fire(story, text, 20, 900, waited_ns=ns(250))
        kind, sentence = told(story)[0]
        equal(kind, "fsync")
        assert f" of sh's {words} of 250 ms " in sentence, sentence


def test_other_triggers_are_listed():
    story = database()
    fire(story, "blocked", 10, 800, waited_ns=ns(700))
    for ms in range(810, 860, 10):
        fire(story, "exit", 20, ms, "other_trigger", status=256)
    equal(told(story)[0][0], "lock")
    equal([(each["name"], each["pid"], each["start_ns"])
           for each in report()["other_triggers"]],
          [("trigger exit", 20, ns(ms)) for ms in range(810, 860, 10)])
    assert (b"Other triggers fired too: exit of sh[20] at 810 ms, exit of "
            b"sh[20] at 820 ms, exit of sh[20] at 830 ms, and 2 more."
            in ask("report"))


main(needs_module=False)
