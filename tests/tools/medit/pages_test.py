"""Tests the HTML pages of `medit report` and `medit study` in Chromium."""

import itertools
import json
import re
from pathlib import Path

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from support import oracle
from support.browser import start_chromium
from support.datasets import add_video, make_row, write_rows
from support.programs import check_output, run_command

INJECTION_PAYLOAD = '</script><img src=x onerror="document.title=1"><!-- =1+1 $x$'
INPUT_OPTIONS = [
    "--references",
    "rows.jsonl",
    "--predictions",
    "predictions.jsonl",
    "--videos",
    "videos",
]
REFERENCE_CUTS = [
    {"start": 5, "end": 5.4, "rationale": INJECTION_PAYLOAD},
    {"start": 1, "end": 1.4, "rationale": "Then this"},
]
PREDICTED_CUTS = [[5, 5.4]]


@pytest.fixture
def browser(source):
    add_video(source, "a #1?.mp4")
    messages = [INJECTION_PAYLOAD, "Plain", "Third"]
    write_rows(
        make_row("a #1?", message, 0, REFERENCE_CUTS, ambiguity=ambiguity_level)
        for ambiguity_level, message in enumerate(messages, 1)
    )
    prediction_rows = [
        make_row("a #1?", message, model="<b>m", segments=cuts)
        for message, cuts in zip(messages, [PREDICTED_CUTS, [[9, 10]], REFERENCE_CUTS], strict=True)
    ]
    write_rows(prediction_rows, "predictions.jsonl")
    with start_chromium() as driver:
        yield driver
        assert [entry for entry in driver.get_log("browser") if entry["level"] == "SEVERE"] == []


def find_elements(browser, css_selector):
    return browser.find_elements("css selector", css_selector)


def find_element(browser, css_selector):
    return browser.find_element("css selector", css_selector)


def wait_until(browser, condition):
    return WebDriverWait(browser, 30, 0.02).until(lambda _: condition())


def assert_fits_mobile_viewport(browser):
    browser.execute_cdp_cmd(
        "Emulation.setDeviceMetricsOverride",
        {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": False},
    )
    wait_until(
        browser,
        lambda: browser.execute_script("return document.documentElement.scrollWidth") <= 360,
    )


def test_report_sorts_filters_and_plays_by_keyboard(browser):
    Path("pages").mkdir()
    check_output("medit", "report", *INPUT_OPTIONS, "-o", "pages/report.html")
    browser.get(Path("pages/report.html").resolve().as_uri())

    def get_titles():
        return [title.text for title in find_elements(browser, "article h3")]

    assert get_titles() == ["Plain", INJECTION_PAYLOAD, "Third"]
    assert find_elements(browser, "#scores tr")[2].text.startswith("<b>m 0.667")
    assert len(find_elements(browser, "canvas")) == 1
    Select(find_element(browser, "#sort")).select_by_value("ambiguity")
    assert get_titles() == ["Third", "Plain", INJECTION_PAYLOAD]
    browser.execute_script(
        "playbackTimes = []; setInterval(() => playbackTimes.push(video.currentTime), 5)"
    )
    find_element(browser, "#filter").send_keys("ONERROR", Keys.TAB, Keys.TAB, Keys.TAB, Keys.ENTER)
    assert get_titles() == [INJECTION_PAYLOAD]

    video_element = find_element(browser, "video")
    wait_until(
        browser,
        lambda: (
            video_element.get_property("paused")
            and 1.4 <= video_element.get_property("currentTime") < 3
        ),
    )
    played_seconds = [
        int(playback_time)
        for playback_time in browser.execute_script("return playbackTimes")
        if playback_time > 0
    ]
    assert [second for second, _ in itertools.groupby(played_seconds)] == [5, 1]
    assert INJECTION_PAYLOAD in find_element(browser, "#cuts li").text
    assert find_element(browser, "[aria-current]").text.endswith("Then this")
    assert find_elements(browser, "img, b") == []
    assert_fits_mobile_viewport(browser)


def test_study_responses_survive_reload_and_are_exported_and_aggregated(browser, source):
    check_output("medit", "study", *INPUT_OPTIONS, "-o", "site")
    study_key = json.loads(Path("site.key.json").read_text())
    annotator_clip_names = {pair["editor"] for pair in study_key["pairs"]}
    oracle.check_render(source, PREDICTED_CUTS, f"site/clips/{study_key['pairs'][0]['model']}.mp4")
    site_contents = b"".join(path.read_bytes() for path in Path("site").rglob("*.*"))
    assert not re.search(rb'Then this|b>m|"model"|"editor"', site_contents)
    assert (
        "the key file already exists"
        in run_command(
            "medit", "study", *INPUT_OPTIONS, "-o", "new", "--key", "site.key.json"
        ).stderr
    )
    assert (
        run_command(
            "medit", "study", *INPUT_OPTIONS, "-o", "new/", "--key", "new/key.json"
        ).returncode
        == 2
    )

    def get_clip_names():
        return [
            Path(video_element.get_attribute("src")).stem
            for video_element in find_elements(browser, "video")
        ]

    def fill_in_form(should_prefer_annotator):
        annotator_side_index = [
            clip_name in annotator_clip_names for clip_name in get_clip_names()
        ].index(True)
        find_elements(browser, "[name=first_choice]")[annotator_side_index].click()
        for group_index, radio_group in enumerate(find_elements(browser, "[role=radiogroup]")):
            find_elements(radio_group, "input")[
                3 if group_index % 2 == annotator_side_index else 1
            ].send_keys(Keys.SPACE)
        find_elements(browser, "[name=final_choice]")[
            annotator_side_index if should_prefer_annotator else 1 - annotator_side_index
        ].click()

    browser.get(Path("site/index.html").resolve().as_uri())
    messages = set()
    for evaluator_name, preferences in {
        "Ann/..": [True, True, False],
        "Bo": [True, True, True],
    }.items():
        find_element(browser, "#evaluator").send_keys(evaluator_name, Keys.ENTER)
        for should_prefer_annotator in preferences:
            messages.add(find_element(browser, "#message").text)
            wait_until(browser, lambda: find_element(browser, "video").get_property("duration"))
            fill_in_form(should_prefer_annotator)
            clip_names = get_clip_names()
            browser.refresh()
            assert (get_clip_names(), len(find_elements(browser, ":checked"))) == (clip_names, 12)
            find_element(browser, "#next").click()
        find_element(browser, "#export").click()
        wait_until(
            browser,
            lambda evaluator_name=evaluator_name: list(
                Path().glob(f"answers-{evaluator_name[:2]}*.json")
            ),
        )
        assert_fits_mobile_viewport(browser)
        find_element(browser, "#change-evaluator").click()
    assert messages == {INJECTION_PAYLOAD, "Plain", "Third"}
    first_left_clip_names = browser.execute_script(
        "return Array.from({length: 400}, () => createSession('').answers[0].left)"
    )
    assert len(set(first_left_clip_names)) == 6

    response_paths = sorted(Path().glob("answers-*.json"))
    aggregate_command = [
        "medit",
        "study",
        "--key",
        "site.key.json",
        "--tally",
        *response_paths,
        response_paths[0],
    ]
    summary = json.loads(check_output(*aggregate_command, "--json"))
    first_choice, final_choice, cut_order = (
        summary["questions"][question_name]
        for question_name in ("first_choice", "final_choice", "cut_order")
    )
    assert (summary["evaluators"], summary["evaluations"], first_choice["editor"]["value"]) == (
        2,
        6,
        1,
    )
    assert [
        final_choice["editor"]["value"],
        final_choice["agreement"],
        final_choice["kappa"],
    ] == pytest.approx([5 / 6, 2 / 3, -0.2])
    assert [cut_order[field_name]["value"] for field_name in ("editor", "model", "gap")] == [
        4,
        2,
        2,
    ]
    assert "83.3%" in check_output(*aggregate_command)
    Path("other.json").write_text('{"study": "another"}')
    assert "other.json: study ID" in run_command(*aggregate_command, "other.json").stderr
