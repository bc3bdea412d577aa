#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""
usage: builds.py KERNEL_DIR BUILD_DIR [WORD]
How the module's build takes a kernel or a compiler that it does not fit.
Runs the tests with WORD in their names.
"""

import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
import traceback

TOP = pathlib.Path(__file__).resolve().parents[1]
KERNEL, BUILD = (os.path.abspath(path) for path in sys.argv[1:3])
WORD = "".join(sys.argv[3:])
FEATURES = pathlib.Path("kmod/compat/features.h")
BROKEN = "ringside: cannot probe this kernel's features"


def run(*command):
    environment = {**os.environ, "MAKEFLAGS": ""}
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True,
                            stderr=subprocess.STDOUT, env=environment)
    return result.returncode, result.stdout


def kbuild(*arguments):
    """Kbuild alone, as DKMS runs it."""
    return run(
        "make", "-s", "-C", f"{KERNEL}/headers", f"M={os.getcwd()}/kmod",
        "CONFIG_DEBUG_INFO_BTF_MODULES=", *arguments)


def make(*arguments, fails=False):
    """Returns our own lines of Kbuild's output."""
    status, output = kbuild(*arguments)
    assert bool(status) == fails, output
    return [line for line in output.splitlines()
            if line.startswith("ringside: ")]


def compiler(pattern, action):
    """gcc, but for a shell's action on a command line that matches."""
    script = pathlib.Path("cc").resolve()
    script.write_text(f'#!/bin/sh\ncase "$*" in {pattern}) {action} ;; esac\n'
                      'exec gcc "$@"\n')
    script.chmod(0o755)
    return f"CC={script}"


def refused(reason, *arguments):
    said = make("hotplug.o", *arguments, fails=True)
    assert len(said) == 1 and reason in said[0], said
    assert not FEATURES.exists()


def test_quick_an_old_kernel_gets_one_error():
    status, output = run("sh", "kmod/compat/features.sh", "5.4", "", "false")
    assert (status, output) == (1, "ringside: needs Linux 5.10 or later, "
                                   "and these headers are of 5.4\n"), output
    refused("needs Linux 5.10 or later", "VERSION=5", "PATCHLEVEL=9")


def test_quick_a_compiler_that_dies_is_no_missing_feature():
    refused(BROKEN, compiler("*-fsyntax-only*", "kill -9 $$"))


def test_quick_a_compiler_that_takes_anything_is_no_present_feature():
    refused(BROKEN, compiler("*-fsyntax-only*", "cat >/dev/null; exit 0"))


def test_quick_a_missing_option_gets_one_error_that_names_it():
    pathlib.Path("unset.h").write_text("#undef CONFIG_PERF_EVENTS\n")
    refused("built without: CONFIG_PERF_EVENTS",
            f"KCFLAGS=-include {os.getcwd()}/unset.h")


def test_unusable_headers_are_no_missing_feature():
    refused(BROKEN, "KCFLAGS=-Dvma_pages=1")


def test_a_missing_feature_is_no_error():
    shutil.copy("kmod/compat/features/absent.c", "kmod/compat/features/no.c")
    shutil.copy("kmod/compat/features/baseline.c",
                "kmod/compat/features/yes.c")
    assert make("hotplug.o") == []
    assert "HAVE_YES" in FEATURES.read_text().split()
    assert "HAVE_NO" not in FEATURES.read_text().split()


def test_quick_probes_that_do_not_compile_fail_the_build():
    pathlib.Path("kmod/probes/sched.c").write_text("#include <linux/gone.h>")
    status, output = kbuild("probes/sched.o")
    assert status and "linux/gone.h" in output, output
    assert not os.path.exists("kmod/probes/sched.o")


def main():
    status = 0
    for name, test in list(globals().items()):
        if not name.startswith("test_") or WORD not in name:
            continue
        with tempfile.TemporaryDirectory(dir=BUILD) as folder:
            os.chdir(folder)
            shutil.copytree(TOP / "kmod", "kmod")
            shutil.copy(TOP / "dkms.conf", ".")
            try:
                test()
                print("ok", name[len("test_"):], flush=True)
            except Exception:
                traceback.print_exc()
                print("not ok", name[len("test_"):], flush=True)
                status = 1
            os.chdir(TOP)
    return status


sys.exit(main())
