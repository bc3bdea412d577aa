#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""usage: staged.py [MAKE_ARGUMENT...]

make install into a DESTDIR, and whether the manual and the completion that it
leaves agree with the command. This runs on the host, so it asks for
nothing but help: record, producer and doctor would load the module.
"""

import glob
import os
import re
import subprocess
import sys
import tempfile
import traceback

PREFIX = "/opt/here"
COMPLETE = """
. /usr/share/bash-completion/bash_completion
. "$1"/share/bash-completion/completions/ringside
compopt() { :; }
COMP_LINE="$1/bin/ringside $2" COMP_POINT=${#COMP_LINE}
read -ra COMP_WORDS <<<"$COMP_LINE"
[[ $COMP_LINE != *' ' ]] || COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_ringside "${COMP_WORDS[0]}"
printf '%s\\n' "${COMPREPLY[@]}"
"""


def output(*command):
    return subprocess.check_output(command, text=True)


def read(path):
    with open(path) as file:
        return file.read()


def equal(actual, expected, about=""):
    assert actual == expected, f"{about}: {actual} is not {expected}"


def make(target):
    output("make", "-s", *sys.argv[1:], f"DESTDIR={stage}",
           f"PREFIX={PREFIX}", target)


def ask_for_help(*verb):
    return output(f"{home}/bin/ringside", "help", *verb)


def verbs():
    return re.findall(r"^  (\w+) ", ask_for_help(), re.M)


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


def options_of(verb):
    lines = re.findall(r"^(?:usage:| +-).*?(?=  |$)", ask_for_help(verb), re.M)
    return options_in("\n".join(lines))


def complete(line):
    return set(output("bash", "-c", COMPLETE, "-", home, line).split())


def test_install():
    make("install")
    source = output(f"{home}/bin/ringside", "version").split()[1]
    source = f"{stage}/usr/src/ringside-{source}"
    output("diff", "-r", "-x", "build.mk", "kmod", f"{source}/kmod")
    output("cmp", "dkms.conf", f"{source}/dkms.conf")
    assert os.path.isfile(f"{home}/lib/ringside/libringside-heap.so")
    equal(subprocess.call(["grep", "-rIE", "@[A-Z]+@", stage]), 1)
    assert f"({source.split('-')[-1]})" in read("debian/changelog").split()[1]


def test_help_has_every_option():
    parsed = {"--" + name
              for path in glob.glob("user/cli/**/*.c", recursive=True)
              for name in re.findall(r'"([a-z-]+)", \w+_argument', read(path))}
    equal(set().union(*map(options_of, verbs())),
          parsed - {"--help", "--internal-front"})


def test_the_manual_has_each_verbs_options():
    pages = glob.glob(f"{home}/share/man/*/*")
    output("mandoc", "-T", "lint", "-W", "warning", *pages)

    page = read(f"{home}/share/man/man1/ringside.1")
    sections = re.findall(r"^\.Ss (\w+)$(.*?)(?=^\.S[sh] )", page, re.M | re.S)
    equal([verb for verb, _ in sections], verbs())
    for verb, text in sections:
        equal(options_in(text.replace("Fl -", "--")), options_of(verb), verb)


def test_the_units_commands_exist():
    for unit in glob.glob(f"{home}/lib/systemd/system/*.service"):
        text = read(unit).replace("\\\n", " ")
        commands = re.findall(rf"^Exec\w+={PREFIX}/bin/ringside (\w+)(.*)",
                              text, re.M)
        assert commands, unit
        for verb, arguments in commands:
            equal(options_in(arguments) - options_of(verb), set(), verb)


def test_completion():
    equal(complete(""), set(verbs()))
    for verb in set(verbs()) - {"help"}:
        equal(complete(f"{verb} --"), options_of(verb) | {"--help"}, verb)
    equal(complete("record --heap "), {"kernel", "user"})
    equal(complete("record -t "), set())
    equal(complete("record --strict --backg"), {"--background"})
    equal(complete("record -o dkms."), {"dkms.conf"})
    equal(complete("report --json dkms."), {"dkms.conf"})
    assert "uname" in complete("record -- unam")


def test_uninstall():
    make("uninstall")
    equal(output("find", stage, "!", "-type", "d", "-o", "-name", "ringside*"),
          "")


os.environ.pop("MAKEFLAGS", None)
with tempfile.TemporaryDirectory() as stage:
    home = stage + PREFIX
    for name, test in list(globals().items()):
        if name.startswith("test_"):
            try:
                test()
                print("ok", name[len("test_"):])
            except Exception:
                print(re.sub("(?m)^", "#   ", traceback.format_exc().strip()))
                print("not ok", name[len("test_"):])
