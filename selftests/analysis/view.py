#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The timeline's page in Chromium: moving about, and getting to the answer."""

from browser import LAPTOP, Page, serve
from harness import TESTS, equal, main, slow, wait_until
from scenes import slow_fsync
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from story import Story
from traces import (CLEARED, MS, PREEMPTED, SLEEPING, START, event, futex,
                    inet, kernel, marker, process, sample, save, span, stacks,
                    switch, track, wake)

DB = dict(kind="process_thread_data", tid=10)
PATH = "#d6247aff"


def open_all(*packets, **options):
    """The page of a trace, with every row and the whole of its time."""
    save(*packets)
    page = Page(serve()[1] + "#panel=report", **options)
    page.settle()
    return page


def lock_story():
    story = Story(200)
    story.command(10, "job")
    story.process(20, "holder")
    story.process(30, "server")
    story.process(40, "bystander")
    story.wait(10, 40, 160, "futex", futex(10, 0x1000, True), by=20,
               owner_tid=20)
    story.wait(20, 60, 150, "recvfrom", inet("client", 80, 5), by=30,
               ending="sender")
    story.nap(30, 70, 145)
    story.exit(200, 10)
    return story


def test_it_opens_on_the_answer():
    lock_story().save()
    page = Page(serve()[1], LAPTOP)
    page.shows("#findings", "holder[20]")
    page.shows("#why", "Why job 10 took 120 ms", "holder[20]", "server[30]")
    equal(page.labels(), ["Critical path", "job 10", "holder 20", "server 30",
                          "All other rows"])
    start, end = page.window()
    assert 25 < start < 40 and 160 < end < 175

    for ms, on_path in (50, 20), (100, 30), (155, 20):
        equal([tid for tid in (10, 20, 30) if PATH == page.colour(
            page.point(ms, **{**DB, "tid": tid}), 13)], [on_path])
    for tid, words in (10, "mutex 0x1000 · held by holder 20"), (20, "tcp "):
        page.at(page.point(100, **{**DB, "tid": tid})).perform()
        page.shows("#tip", words)
    page.finish("answer")

    page.at(page.point(100, **{**DB, "tid": 20})).click().perform()
    page.click("#details .pill", "Explain this")
    page.shows("#why", "Why holder 20 took 90 ms")
    equal(page.labels()[1:-1], ["holder 20", "server 30"])
    page.click("#why .pill", "Show all rows")
    assert "holder 20 · 110 ms" in page.labels() and page.is_marked()


@slow
def test_real_programs_open_on_their_cause():
    for name, rows, words in (
            ("nginx", "curl nginx backend", "which slept"),
            ("postgres-lock", "psql postgres postgres", "for a signal from"),
            ("redis-fsync", "redis-cli redis-server jbd2", "appendonly"),
            ("make", "make cc1 cc1 xz", "serial"),
            ("deadlock", "", "futex")):
        page = Page(serve(f"{TESTS}/../programs/traces/{name}.pftrace.gz")[1],
                    LAPTOP)
        page.shows("#panels", words)
        shown = iter(page.labels())
        assert all(any(label.startswith(row) for label in shown)
                   for row in rows.split()), page.labels()
        page.finish(name)


def test_the_address_holds_the_place():
    def seen():
        return (page.window(), page.labels(), page.text("#details"),
                page.text("#findings"),
                page.text("#tabs [aria-selected=true]"))

    lock_story().save()
    page = Page(serve()[1])
    page.shows("#why", "job 10")
    page.press("w", "d")
    steps = [seen()]
    page.click("#details .link", "holder 20 →")
    page.click(".label", "All other rows")
    steps.append(seen())
    page.click("#sql-tab")
    steps.append(seen())
    assert steps[0] != steps[1] != steps[2]

    page.browser.refresh()
    equal(seen(), steps[2])
    link = page.browser.current_url
    for move, step in ("back", 1), ("back", 0), ("forward", 1):
        getattr(page.browser, move)()
        equal(seen(), steps[step])
    page.browser.get("about:blank")
    page.browser.get(link)
    equal(seen(), steps[2])

    page.browser.get(link.split("#")[0] + "#window=x&at=999,0,0&why=1&top=-")
    page.shows("#findings", "holder[20]")
    equal(page.window(), [0, 200.000002])


def test_a_chain_of_wakers_goes_through_a_preemption():
    page = open_all(
        *(process(pid, f"p{pid}") for pid in (10, 20, 30, 40)),
        switch(0, 0, 0, 10), switch(5 * MS, 10, SLEEPING, 20),
        switch(10 * MS, 20, SLEEPING, 30), wake(20 * MS, 30, 20),
        switch(21 * MS, 30, SLEEPING, 20), switch(30 * MS, 20, PREEMPTED, 40),
        switch(40 * MS, 40, SLEEPING, 20), wake(50 * MS, 20, 10),
        switch(51 * MS, 20, SLEEPING, 10), switch(100 * MS, 10, SLEEPING, 0))
    page.at(page.point(25, **DB)).click().perform()
    page.find("#details .link", "p20 20 →").send_keys(Keys.ENTER)
    page.shows("#details", "p20 20: Running", "11 ms")
    page.press(Keys.ENTER)
    page.shows("#details", "p30 30: Running")
    assert page.is_marked()


def test_every_line_of_the_report_leads_to_its_subject():
    page = open_all(*slow_fsync(), size=LAPTOP)
    expected = {"Processes": "Running", "Worst waits for a CPU": "for a CPU",
                "Longest stalls": "Blocked", "Slices": "request",
                "Files": "/db/wal", "Devices": "write vda",
                "Blocking functions": None, "Hottest stacks": None}
    tables = page.all("#report table")
    equal([each.text.split("\n")[0].startswith(title)
           for each, title in zip(tables, expected, strict=True)], [True] * 8)

    for table, (title, words) in zip(tables, expected.items()):
        for line in table.find_elements("css selector", "tr + tr"):
            cells = [each.get_attribute("textContent")
                     for each in line.find_elements("tag name", "td")]
            page.run("location.hash = 'panel=report&window=0,100'")
            line.send_keys(Keys.ENTER)
            page.shows("#details", words or cells[
                -1 if title == "Hottest stacks" else 0].split()[0])
            assert page.is_marked(), cells
            equal(page.browser.switch_to.active_element, line)
    page.finish("report")


def test_search_finds_every_kind_of_thing():
    story = lock_story()
    story.fork(100, 40, 41, "short-lived", is_thread=True)
    story.exit(110, 41)
    story.add(
        marker(20 * MS, 40, "B|40|Überprüfung"), marker(22 * MS, 40, "E|40"),
        marker(30 * MS, 40, "C|40|Queue|5"),
        marker(90 * MS, 40, "C|40|Queue|1002999"),
        marker(95 * MS, 40, "C|40|Queue|7"),
        dict(process_tree=dict(processes=[
            dict(pid=40, cmdline=["bystander", "--Port=99"])])),
        kernel(170 * MS, 40, story.cpus[40], ext4_da_write_begin=dict(
            dev=1, ino=5, len=4096)),
        dict(inode_file_map=dict(block_device_id=1, entries=[
            dict(inode_number=5, paths=["/var/log/Only.log"])])))
    page = open_all(*story.told(), size=LAPTOP)

    for text, kind, words in (
            ("SHORT-", "thread", "short-lived 41: Running"),
            ("Holder", "process", "holder 20: Running"),
            ("port=9", "command", "--Port=99"),
            ("u\u0308berprüf", "slice", "Überprüfung"),
            ("only.LOG", "file", "4 KiB to /var/log/Only.log"),
            ("0.1:80", "socket", "tcp 127.0.0.1:80"),
            ("queue", "counter", "1,002,999")):
        page.run("location.hash = 'panel=report&window=0,100'")
        page.find("#search").clear()
        page.find("#search").send_keys(text)
        wait_until(lambda: "found" in page.text("#found"))
        page.shows("#things", kind)
        page.click(".thing", kind)
        page.shows("#details", words)
        assert page.is_marked(), text

    page.at(page.point(92, name="Queue")).perform()
    page.shows("#tip", "1,002,999")
    page.find("#search").send_keys("nothing like it")
    page.shows("#found", "nothing found")
    page.finish("search")


def test_moving_and_selecting():
    page = open_all(*slow_fsync())
    equal([page.colour(page.point(ms, **DB)) for ms in (9, 60, 78)],
          ["#4cbd82ff", "#ef7d80ff", "#f2c14eff"])
    middle = page.point(50, **DB)
    page.at(middle).send_keys("ww").perform()
    start, end = page.window()
    assert 58 < end - start < 60 and 49 < (start + end) / 2 < 51
    for keys, direction in ("d", 1), ("aa", -1):
        page.at(middle).send_keys(keys).perform()
        assert (page.window()[0] - start) * direction > 5

    page.press(*"wwww")
    page.shows("#tip", "jbd2_log_wait_commit")
    page.press(*"d" * 20)
    page.shows("#tip", "Running")
    page.press("0")
    equal(page.window(), [0, 100])

    origin = webdriver.common.actions.wheel_input.ScrollOrigin.from_element(
        page.find("#canvas"))
    page.at(middle).scroll_from_origin(origin, 0, -400).perform()
    start, end = wait_until(lambda: page.window()[0] and page.window())
    page.at(middle).click_and_hold().move_by_offset(
        -200, 0).release().perform()
    assert end - start < 50 and page.window()[0] > start + 4

    page.find("#search").send_keys("FSYNC /", Keys.ENTER, Keys.ESCAPE)
    page.shows("#found", "1 of 4")
    page.shows("#details", "fsync /db/wal", "72 ms")

    page.press("0", Keys.ESCAPE)
    left, right = page.point(3.5, **DB), page.point(30, **DB)
    page.at(left).key_down(Keys.SHIFT).click_and_hold().move_by_offset(
        right[0] - left[0], 0).release().key_up(Keys.SHIFT).perform()
    page.shows("#report", "26.5 ms on 1 CPU,", "db 10", "jbd2 20")
    page.shows("#findings", "Only 26.5 ms from")
    page.press(Keys.ESCAPE)
    page.shows("#report", "100 ms on 1 CPU,")
    page.finish("selection")


def test_the_keyboard_alone():
    page = open_all(*slow_fsync(), size=(1366, 500))
    page.press("t", Keys.END)
    assert page.run("return document.getElementById('labels').scrollTop") > 0
    page.press(Keys.HOME)
    while page.text(".cursor").split() != ["db10"]:
        page.press(Keys.DOWN)
    page.press(Keys.RIGHT, Keys.RIGHT)
    page.shows("#details", "db 10: Blocked", "66 ms")
    page.press("[", Keys.RIGHT, "]")
    page.shows("#findings", "Only 69 ms from")
    page.press("e")
    page.shows("#why", "Why db 10 took 69 ms", "jbd2[20]")
    page.press("1", Keys.TAB, Keys.TAB, Keys.ENTER)
    page.shows("#details", "jbd2 20")
    equal(page.browser.switch_to.active_element.tag_name, "tr")

    page.press(Keys.ESCAPE, Keys.ESCAPE, Keys.ESCAPE, "t", Keys.HOME)
    rows = len(page.labels())
    page.press(Keys.ENTER)
    assert "CPU 0" not in page.labels() and rows
    page.press(Keys.ENTER, "?")
    assert "CPU 0" in page.labels()
    page.shows("#help", "explain what is selected")
    page.finish("keys")


def test_the_flame_graph():
    page = open_all(*slow_fsync())
    page.press("3")
    page.shows("#flame", "9 samples in the trace", "commit (67%)")
    page.click(".flames button", "parse")
    page.shows("#flame", "all › db › main › parse", "3 samples")
    page.click("#flame .pill", "Callers")
    equal([each.text for each in page.all(".flames button")],
          ["parse (33%)", "main (33%)", "db (33%)"])
    page.click("#flame .pill", "Show on the timeline")
    page.shows("#details", "parse")
    assert page.is_marked()

    page.click("#flame .link", "all")
    page.find("#match").send_keys("COMM")
    page.shows("#flame", "6 samples (67%) match")
    page.find(".flames button").send_keys(*[Keys.DOWN] * 3, Keys.ENTER)
    page.shows("#flame", "main › commit")
    page.finish("flame")

    page.click("#weights .pill", "Heap")
    page.shows("#flame", "record --heap")
    page.press("r")
    equal(page.text("#weights [aria-current=true]"), "Heap")
    page.click("#weights .pill", "On CPU")
    page.run("location.hash = 'panel=flame&range=50000000,60000000'")
    page.shows("#flame", "nothing of that kind in the selection")


@slow
def test_a_zoomed_out_sample_can_be_clicked():
    page = open_all(
        process(10, "db"), dict(CLEARED, interned_data=stacks("main;spin")),
        switch(0, 0, 0, 10), switch(1000 * MS, 10, SLEEPING, 0),
        *(sample(ms * MS + 3, 10, 1) for ms in range(1000)))
    page.at(page.point(505, kind="hiperf_data", tid=10)).click().perform()
    page.shows("#details", "spin", "0.500000003 s")


def test_system_calls_sql_and_a_diff():
    def trace(slow_ms, path):
        story = lock_story() if slow_ms else Story(200)
        if not slow_ms:
            story.command(10, "job")
            story.exit(80, 10)
        for start, end, result in (5, 6, 1), (10, 25, -2):
            story.add(kernel(start * MS, 10, 1, sys_enter=dict(id=257)),
                      kernel(end * MS, 10, 1,
                             sys_exit=dict(id=257, ret=result)))
        save(*story.told(), path=path)

    trace(0, "old")
    trace(120, "ringside.pftrace")
    page = Page(serve("--diff old")[1] + "#panel=syscalls")
    page.click("#syscalls tr.clickable", "ENOENT")
    page.shows("#details", "openat", "15 ms")
    assert page.is_marked()

    page.press("5", "select nonsense")
    page.click("#run")
    page.shows("#results", "no such column: nonsense")
    page.click("#examples .link", "Longest waits")
    page.click("#results tr.clickable", "clock_nanosleep")
    page.shows("#details", "server 30: Sleeping", "75 ms")
    assert page.is_marked()
    page.finish("sql")

    page.click("#diff-tab")
    page.shows("#diff", "200 ms, against 80.0 ms", "+120 ms")
    page.finish("diff")
    page.click("#diff tr.clickable", "server[30]")
    page.shows("#why", "Why job 10")


def test_a_snapshot_with_a_loss_and_hostile_names():
    evil = "<img src=x onerror=alert(1)>"
    loss = marker(900 * MS, 10, "I|10|" + evil)
    loss["ftrace_events"].update(
        lost_events=7, previous_bundle_end_timestamp=START + 800 * MS)
    save(*slow_fsync(evil), loss, marker(2000 * MS, 10, "the end"),
         track(9, "Flight recorder"),
         event(950 * MS, 9, "TYPE_INSTANT", "trigger mark", "trigger", tid=10))

    page = Page(serve()[1])
    page.shows("#findings", "7 events were lost")
    page.shows("#report", evil)
    page.click("#findings button", "7 events were lost")
    page.shows("#details", "CPU 0: Unknown", "Events lost\n7")
    page.shows("#trigger", "trigger mark")
    assert page.is_marked()
    equal([page.colour(page.point(ms, kind="cpu_data"))[-2:]
           for ms in (855, 925)], ["ff", "00"])
    page.at(page.point(855, **DB)).click().perform()
    page.shows("#details", "10: Unknown")
    page.at(page.point(855, kind="cpu_data")).click().perform()
    page.shows("#details", "Events lost\n7")

    page.find("#search").send_keys("onerror")
    page.shows("#things", evil)
    page.press(Keys.ENTER, Keys.ENTER, Keys.ESCAPE, "5")
    page.shows("#details", evil)
    page.click("#examples .link", "Busiest threads")
    page.shows("#results", evil)
    equal(len(page.all("img")), 1)
    page.finish("loss")


@slow
def test_a_large_machine_on_a_laptop():
    folder = "/srv/" + "very-long-folder-name/" * 6
    page = open_all(
        process(10, "wide", threads=range(11, 5010)), track(1, "fsync"),
        *(switch(i * MS // 100, 10 + i - 64 if i >= 64 else 0, SLEEPING,
                 10 + i, i % 64) for i in range(5000)),
        *(marker(i * MS // 100 + 1, 10, f"B|10|level {i}") for i in range(40)),
        *(marker(50 * MS, 10, "E|10") for i in range(40)),
        *(span(i * MS, (i + 1) * MS, 1, "fsync", "fsync", tid=10 + i,
               path=f"{folder}{i}.db") for i in range(7)), size=LAPTOP)
    page.shows("#report", *(f"{folder}{i}.db" for i in range(7)))
    assert page.run("return [...document.querySelectorAll('#report td')]"
                    ".every(cell => cell.scrollWidth <= cell.clientWidth)")
    assert page.colour(page.point(25, kind="process_data"), 0) != "#f4f6f9ff"
    page.finish("large")

    page.find("#search").send_keys("level 33", Keys.ENTER, Keys.ESCAPE)
    page.shows("#details", "level 33")
    assert page.is_marked()
    page.at(page.point(25, 30, kind="process_func_data", tid=10,
                       lanes=40)).click().perform()
    page.shows("#details", "level 30")
    page.click("#theme-button")
    equal(page.run("return getComputedStyle(document.body).backgroundColor"),
          "rgb(18, 23, 31)")
    page.finish("dark")
    page.find("#search").clear()
    page.find("#search").send_keys("5009", Keys.ENTER)
    page.shows("#labels", "5009")


main(needs_module=False)
