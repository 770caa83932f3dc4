from tests.browser.test_imports import drop, give
from tests.browser.test_look import check_look
from tests.intake.evaluations import outcomes, sheet, team_trace


def test_two_files_become_arms_whose_tasks_can_be_picked(visit, tmp_path):
    files = sheet("old.csv", outcomes({0, 1})), sheet("new.csv", outcomes({1, 5}), 400, {"t5": "timeout"})
    for name, text in files:
        (tmp_path / name).write_text(text)
    reader = visit("#v=2&view=system&tasks=100&vary=architecture", reduced_motion="reduce")
    give(reader, *(tmp_path / name for name, _ in files))
    reader.type("#arm-1", "plain")
    reader.type("#arm-2", "lean")
    reader.wait_for_work()
    assert "“lean” cuts tokens by 52%" in reader.text("#arms-finding")
    reader.press("#flip-2")
    reader.page.press("#grid", "ArrowRight")
    reader.settle()
    assert reader.text("#timeline-heading") == "Task t1"
    check_look(reader)


def test_a_picked_or_dropped_folder_of_traces_is_shown_by_agent(visit, tmp_path):
    (tmp_path / "traces/.git").mkdir(parents=True)
    for name, text in team_trace("a.json", 3), team_trace("b.json", 3), team_trace(".git/c.json"):
        (tmp_path / "traces" / name).write_text(text)
    reader = visit("#v=2&view=system&tasks=100&vary=architecture", reduced_motion="reduce")
    reader.page.set_input_files("#folder", tmp_path / "traces")
    reader.page.wait_for_selector("#agents-0 .picture")
    reader.wait_for_work()
    assert "traces/ 2 files read." in reader.text("#uploads")
    assert "Your 6 tasks" in reader.text("#tasks")
    assert "Fitted model" in reader.text("#agents-0")
    check_look(reader)
    reader.press("#remove-file-1")
    drop(reader, tmp_path / "traces")
    reader.page.wait_for_selector("#agents-0")
    assert "traces/ 2 files read." in reader.text("#uploads")
