import pytest
from playwright.sync_api import expect

from browsers import everywhere
from serving import serving
from support import HEALTH, LIST, dictionary, write

expect.set_options(timeout=30_000)


@pytest.fixture
def page(open_page, live):
    page = open_page(live.address)
    settled(page, live)
    yield page
    page.close()


def settled(page, live):
    """Wait until the page shows the server's last run."""
    expect(page.locator("#live")).to_have_attribute("data-page", str(live.wait()["page"]))
    expect(page.locator("#live")).to_have_attribute("data-busy", "false")


def retype(page, field, text):
    """`fill` would add to what a field for numbers holds, in Firefox."""
    page.press(field, "Control+a")
    page.keyboard.type(text)


def listed(page, live, word, is_in=True):
    live.wait(lambda state: (word in state["stop_words"]) == is_in)
    settled(page, live)


@everywhere
def test_tick_untick_and_undo_keep_the_place(lanmu, page, live):
    before, word = LIST.read_bytes(), page.locator(".words input").nth(25).get_attribute("value")
    box = page.locator(f'.words input[value="{word}"]').first
    box.focus()
    top = box.bounding_box()["y"]
    assert page.evaluate("scrollY") > 0
    for is_in in (True, False, True):
        page.keyboard.press("Space")
        listed(page, live, word, is_in)
        expect(box).to_be_focused()
        assert box.is_checked() == is_in == (word not in dictionary())
        assert box.bounding_box()["y"] == pytest.approx(top, abs=2)
        assert word in page.inner_text("#overall")
    report = lanmu.json("run", "--work", "fresh")
    assert f"{100 * report['models']['nb']['accuracy']:.2f}%" in page.inner_text("#overall")
    page.press("#undo", "Enter")
    listed(page, live, word, False)
    assert LIST.read_bytes() == before
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_suggestions_are_accepted_and_undone_together(lanmu, open_page):
    write(LIST, "")
    lanmu("run")
    with serving() as live:
        page = open_page(live.address)
        words = page.locator(".suggested input").evaluate_all("boxes => boxes.map(box => box.value)")
        page.click("#tick-suggested")
        listed(page, live, words[0])
        assert sorted(LIST.read_text("utf-8-sig").split()) == sorted(words)
        page.click("#undo")
        listed(page, live, words[0], False)
        assert not LIST.read_text("utf-8-sig").split()
        page.close()


def test_two_tabs_and_an_editor(page, live, open_page):
    opened_in_editor, other = LIST.read_bytes(), open_page(live.address)
    words = [page.locator(".words input").nth(place).get_attribute("value") for place in (0, 20)]
    for tab, word in zip((page, other), words, strict=True):
        tab.locator(f'.words input[value="{word}"]').first.check()
    live.wait(lambda state: set(words) <= set(state["stop_words"]))
    other.close()
    write(LIST, opened_in_editor + "银行\n".encode())
    expect(page.locator("#overwritten")).to_contain_text(" ".join(sorted(words)))
    page.click("#put-back")
    listed(page, live, words[0])
    expect(page.locator("#overwritten")).to_be_hidden()
    assert not dictionary().keys() & {"银行", *words}


@everywhere
def test_search_read_paste_and_change_options(lanmu, page, live):
    page.fill("#search-word", "医生")
    page.keyboard.press("Enter")
    page.locator("#found .open").first.press("Enter")
    expect(page.locator("#reader .text")).to_contain_text("医生")
    page.keyboard.press("Escape")
    expect(page.locator("#found .open").first).to_be_focused()

    page.fill("#try-text", HEALTH)
    page.click("#try button")
    (answer,) = lanmu.json_lines("predict", "-", stdin=HEALTH)
    expect(page.locator("#answer b")).to_contain_text(f"{100 * answer['confidence']:.1f}%")
    assert "医生" in page.locator("#answer .text mark").all_inner_texts()

    page.check("#found input.word")
    listed(page, live, "医生")
    expect(page.locator("#answer .text mark", has_text="医生")).to_have_count(0)

    retype(page, "#min-count", "6")
    page.check("#use-sum")
    page.click("#apply")
    expect(page.locator("#overall .answer h3")).to_have_text(["nb", "nb-idf", "sum"])
    settled(page, live)
    assert min(dictionary().values()) == 6
    retype(page, "#min-count", "99999")
    page.click("#apply")
    expect(page.locator("#problem")).to_contain_text("--min-count")


def test_every_mistake_can_be_read_and_markup_stays_text(lanmu, open_page):
    markup = "<img src=x onerror=alert(1)><script>alert(2)</script>"
    write("c/train.tsv", "".join(f"{markup}\t球队和球员{n}\n健康\t医生和医院{n}\n" for n in range(9)))
    write("c/test.tsv", "".join(f"{markup}\t{markup}医生{n}\n" for n in range(70)) + "健康\t医院\n")
    lanmu("run", "c", "--models", "nb", "--text-column", 2, "--label-column", 1)
    with serving() as live:
        page = open_page(live.address)
        page.locator(".heat button").first.click()
        for count in (30, 60):
            expect(page.locator(".cell:visible .open")).to_have_count(count)
            page.click(".cell:visible .more")
        expect(page.locator(".cell:visible .open")).to_have_count(70)
        assert len(set(page.locator(".cell:visible .open").all_inner_texts())) == 70
        page.locator(".cell:visible .open").last.click()
        expect(page.locator("#reader .text")).to_contain_text(markup)
        page.keyboard.press("Escape")
        page.fill("#try-text", markup + HEALTH)
        page.click("#try button")
        expect(page.locator("#answer .text")).to_contain_text(markup)
        page.fill("#search-word", "<b>")
        page.keyboard.press("Enter")
        expect(page.locator("#found")).to_contain_text("<b>")
        assert page.locator("img").count() == 0
        page.close()
