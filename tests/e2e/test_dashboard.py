"""The dashboard, in a real browser against live servers, and the history that it draws."""

import shutil

import pytest
from browser import Browser
from harness import wait_for_agreement, wait_until

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def chromium():
    browser = Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(chromium):
    chromium.driver.get("about:blank")
    chromium.errors()
    return chromium


def history(server):
    return server.get("/v1/models/default/history").ok()["samples"]


def sampled(server, decisions):
    """Waits until the history has caught up, and returns it."""
    wait_until(lambda: history(server) and history(server)[-1]["figures"]["decisions"] == decisions)
    return history(server)


def test_the_page_follows_a_cluster_and_restores_it(browser, cluster, coordinator, table):
    first, second = cluster.node(coordinator), cluster.node(coordinator)
    browser.open(coordinator)
    browser.wait_for("#no-decisions", "No decisions yet")
    browser.wait_for("#nodes-note", "2 online")

    cluster.stream(table(400), "--label", "label")
    sampled(coordinator, 400)
    browser.wait_for("#tiles > div", "Rewards", "400")
    browser.wait_for("#tiles > div", "in time", "100.0%")
    mean = pytest.approx(coordinator.model()["mean_reward"], abs=0.000_51)  # Three digits show.

    def charts_the_mean():
        return float(browser.readout("reward").get("since the start", "nan")) == mean

    wait_until(charts_the_mean, "the reward chart")
    wait_until(lambda: min(browser.marks("reward")) > 100, "the lines to lengthen")
    weights = {name: float(text[:-1]) / 100 for name, text in browser.readout("weights").items()}
    assert weights == pytest.approx(coordinator.weights(), abs=0.05)

    browser.click("#create")
    browser.answer("Create", "early")
    browser.answer("admin token", (coordinator.data / "admin-token").read_text().strip())
    assert all("401" in error for error in browser.errors())
    browser.wait_for("#checkpoints tr", "early", "400")
    cluster.stream(table(300), "--label", "label")
    sampled(coordinator, 700)

    second.stop()
    browser.wait_for("#nodes tr", second.name, "offline")
    browser.wait_for("#nodes tr", first.name, "online")

    browser.click("[title='Restore early']")
    browser.click("#dialog-cancel")
    assert coordinator.rewards() == 700
    browser.click("[title='Restore early']")
    browser.answer("Restore early?")
    wait_for_agreement([coordinator, first], 400)
    browser.wait_for("#checkpoint-result", "Restored early", "before-restore")
    wait_until(charts_the_mean, "the way back")
    assert len(browser.texts("#reward-chart .restore")) == 1
    assert browser.errors() == []

    coordinator.stop()
    browser.wait_for("#health", "out of date")
    coordinator.start()
    browser.wait_for("#health", "live")


def test_markup_shows_as_text_and_a_thousand_experts_fit_a_phone(browser, node):
    advice = {f"{MARKUP}{number}": MARKUP for number in range(1000)}
    node.reward(node.decide(actions=[MARKUP], advice=advice)["id"]).ok()

    browser.open(node, width=375)

    browser.wait_for("#actions td", MARKUP)
    browser.wait_for("#experts td", MARKUP)
    browser.wait_for("#experts-note", "50 of 1,00")
    browser.wait_for("#weights-legend li", "others")
    assert len(browser.marks("weights")) == 7
    wait_until(lambda: any(MARKUP in name for name in browser.readout("weights")), "the readout")
    assert browser.texts("main img") == []
    assert browser.evaluate("document.documentElement.scrollWidth") <= 375
    assert browser.errors() == []


def test_the_page_switches_among_a_hundred_models(browser, cluster):
    node = cluster.node(config="".join(f"[models.m{number}]\n" for number in range(100)))
    node.decide("m99", actions=["only-here"])
    browser.open(node)
    browser.wait_for("#no-decisions", "/m0/")

    browser.click("#model-name")
    browser.driver.switch_to.active_element.send_keys("m99\n")

    browser.wait_for("#actions td", "only-here")
    browser.driver.refresh()
    browser.wait_for("#actions td", "only-here")
    assert browser.errors() == []


def test_both_pages_tell_of_an_estranged_node(browser, cluster, coordinator):
    node = cluster.node(coordinator)
    node.reward(node.decide(actions=["a"])["id"]).ok()
    wait_for_agreement(cluster.servers, 1)
    coordinator.stop()
    shutil.rmtree(coordinator.data / "db")
    coordinator.start()

    for server in (coordinator, node):
        browser.open(server)
        browser.wait_for("#nodes tr", node.name, "estranged")
    browser.wait_for("#problem", "cannot merge")


def test_off_loopback_reading_needs_a_token_and_changing_the_admin_token(browser, cluster):
    node = cluster.node(start=False)
    node.flags["http"] = node.http.replace("127.0.0.1", "0.0.0.0")
    node.start()
    client, admin = (
        (node.data / f"{kind}-token").read_text().strip() for kind in ("client", "admin")
    )

    browser.open(node)
    browser.answer("needs a token", "wrong")
    browser.answer("was refused", client)
    browser.click("#create")
    browser.answer("Create", "mine")
    browser.answer("admin token", admin)

    browser.wait_for("#checkpoints tr", "mine")
    assert browser.evaluate("[localStorage.length, document.cookie, location.search]") == [
        0,
        "",
        "",
    ]
    browser.click("#forget-token")
    browser.wait_for("#dialog-title", "needs a token")


def test_no_lift_is_claimed_over_a_baseline_that_was_hardly_tried(browser, cluster):
    node = cluster.node(config='[models.default]\nbaseline = "poor"\nexperts = [{kind="supplied"}]')
    for _ in range(60):
        decision = node.decide(advice={"good": "a", "poor": "b"})
        node.reward(decision["id"], int(decision["action"] == "a")).ok()
    good, poor = sorted(node.model()["experts"], key=lambda expert: expert["name"])
    assert good["estimate"]["reliability"] == "sound" != poor["estimate"]["reliability"]

    browser.open(node)

    browser.wait_for("#experts tr", "good", "1.0", poor["estimate"]["reliability"])


def test_history_survives_a_restart_and_marks_a_restore(node):
    node.decide(actions=["a"])
    node.command("checkpoint", "create", "one")
    node.decide(actions=["a"])
    before = sampled(node, 2)

    node.restart()
    assert history(node)[: len(before)] == before
    node.decide(actions=["a"])
    assert {sample["era"] for sample in sampled(node, 3)} == {0}

    node.command("checkpoint", "restore", "one")
    after = sampled(node, 1)
    assert [(s["era"], s["figures"]["decisions"]) for s in after[-2:]] == [(0, 3), (1, 1)]
