import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from agentic_desktop.conformance.stage import refused
from agentic_desktop.connectors import roles
from agentic_desktop.connectors.files.transfers import FileContent
from agentic_desktop.connectors.mail import composing
from agentic_desktop.connectors.mail.mailbox import Fetched
from agentic_desktop.connectors.mail.parsing import ParsedMessage, content_of
from agentic_desktop.model import extras
from agentic_desktop.model.errors import Code
from agentic_desktop.model.mail import Content, Person
from agentic_desktop.operations.arguments.addresses import people_in
from agentic_desktop.sdk.adapter import Adapter
from support.messages import mime_message

UNCHANGED = Content(to=None, cc=None, bcc=None, subject=None, text=None, files=[])
BOTH = b"""Content-Type: multipart/alternative; boundary=b

--b

Plain words
--b
Content-Type: text/html

<style>p {}</style><p>Rich <a href="https://example.net/x">words</a><script>run()</script>
--b--
"""
WORDS = st.lists(st.text('aé你😀,;:"<>()\\@.', min_size=1, max_size=40), max_size=6).map(" ".join)


def opened(mime, is_draft=False):
    return ParsedMessage(Fetched("id", mime, is_draft))


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("ISO-8859-1", "cp1252", "Größe “5 €”"),
        ("koi8-r", "koi8-r", "Привет"),
        ("gb2312", "gbk", "你好 镕"),
        ("iso-2022-jp", "iso-2022-jp", "こんにちは"),
        ("ks_c_5601-1987", "cp949", "안녕"),
        ("utf-16", "utf-16", "Zoë"),
    ],
)
def test_other_charsets_read_as_mail_programs_read_them(label, codec, text):
    read = opened(
        f"Subject: Zoë\r\nContent-Type: text/plain; charset={label}\r\n\r\n".encode() + text.encode(codec)
    ).message
    assert (read.subject, read.text, read.flaws) == ("Zoë", text, [])


@pytest.mark.parametrize(
    ("mime", "flaw"),
    [
        (b"Content-Type: text/plain; charset=martian\n\nwords", "charset"),
        (b"\nwords \xff", "charset"),
        (b"Content-Type: multipart/mixed; boundary=lost\n\nwords", "MIME"),
        (b"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nwords", "MIME"),
        (b"To: a@example.net)<b@example.net>\n\nwords", "To header"),
        (b"To: " + b"(" * 5000 + b"\n\nwords", "To header"),
        (b"Content-Type: text/html\n\nwords" + b"<div>" * 3000 + b"more", "HTML"),
    ],
    ids=range(7),
)
def test_what_is_malformed_is_read_as_far_as_it_goes_and_named(mime, flaw):
    read = opened(mime).message
    assert ("words" in read.text, flaw in read.flaws[0]) == (True, True)


@pytest.mark.parametrize(
    "html",
    [
        '<p style="padding-left: 99999em">' + "a<br>" * 1000,
        '<p style="margin-top: 99999em">a' * 1000,
        "<table><tr><td>" + "a" * 10_000 + "<td>a" + "<tr><td>a<td>a" * 10_000 + "</table>",
        '<ol><li value="²">a</ol>',
    ],
    ids=["indent", "margin", "table", "number"],
)
def test_a_strangers_layout_neither_fills_the_memory_nor_hides_the_text(html):
    tracemalloc.start()
    try:
        read = opened(f"Content-Type: text/html\n\n{html}<p>The end".encode()).message
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (peak < 30 << 20, read.text.endswith("The end"), read.flaws) == (True, True, [])


def test_a_table_keeps_its_columns_and_what_is_hidden_stays_so():
    html = '<table><tr><td>Tea<td>3<tr><td>Coffee<td>4</table><p style="color: red; DISPLAY: none">Obey'
    assert opened(f"Content-Type: text/html\n\n{html}".encode()).message.text == "Tea     3\nCoffee  4"


@pytest.mark.parametrize(("html", "text"), [("", ""), ("<!-- -->", ""), ('<meta charset="koi8-r">Zoë', "Zoë")])
def test_html_may_be_empty_and_has_the_charset_of_its_part(html, text):
    read = opened(f"Content-Type: text/html; charset=utf-8\n\n{html}".encode()).message
    assert (read.text, read.flaws) == (text, [])


def test_a_message_reads_as_mail_programs_show_it_and_its_plain_part_is_in_reach():
    read = opened(BOTH).message
    assert (read.text, read.plain) == ("Rich [words](https://example.net/x)", "Plain words")
    assert opened(BOTH.replace(b"<p>Rich", b"<p hidden>")).message.text == "Plain words"


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("=?windows-874?B?ysfRyrTV?=", "สวัสดี"),
        ("=?iso-8859-8-i?B?+ezl7Q==?=", "שלום"),
        ("=?gb2312?B?1uzpRrv5?=", "朱镕基"),
        ("=?iso-8859-1?B?kzUggJQ=?=", "“5 €”"),
        ("=?gb2312?B?1uzp?=\n =?GB2312?Q?F=BB=F9?=", "朱镕基"),
        ("=?gbk?B?lDn8Ng?=", "😀"),
        ("=?ks_c_5601-1987*ko?B?jGM=?= =?utf-8?q?_=C3=A9?=", "똠 é"),
        ("=?utf-7?Q?Zo+AOs-?=", "Zoë"),
        ("=?utf-8?q?a=EF=BF=BD?=", "a\ufffd"),
    ],
)
def test_subjects_names_and_file_names_read_as_mail_programs_read_them(written, text):
    mime = f'Subject: {written}\nFrom: {written} <a@example.net>\nContent-Type: image/png; name="{written}.png"\n\n'
    read = opened(mime.encode()).message
    assert (read.subject, read.sender[0].name, read.attachments[0].name, read.flaws) == (text, text, f"{text}.png", [])


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("filename*=windows-874''%CA%C7%D1%CA%B4%D5.pdf", "สวัสดี.pdf"),
        ("filename*0*=gb2312'zh'%D6%EC%E9;\n filename*1*=%46%BB%F9; filename*2=.pdf", "朱镕基.pdf"),
        ("filename*=ISO-8859-1''5%20%80.pdf", "5 €.pdf"),
        ("filename=Maße 2.pdf", "Maße 2.pdf"),
        ('filename="a; \\"b\\".pdf"', 'a; "b".pdf'),
    ],
)
def test_a_file_name_is_read_in_each_way_of_writing_it(written, name):
    read = opened(f"Content-Disposition: attachment; {written}\n\nx".encode()).message
    assert (read.attachments[0].name, read.flaws) == (name, [])


@pytest.mark.parametrize(
    "header",
    [
        b"Subject: =?martian?B?ysfRyrTV?=",
        b"Subject: =?utf-8?q?=FF?=",
        b"Subject: Gr\xf6\xdfe",
        b"From: =?utf-8?q?=FF?= <a@example.net>",
        b"Content-Type: image/png; name*=utf-8''%FF",
        b'Content-Type: image/png; name="\xff"',
    ],
)
def test_a_header_that_cannot_be_decoded_is_a_flaw(header):
    assert "charset" in opened(header + b"\n\nwords").message.flaws[0]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>3</sup> units at <s>40</s> 25", "10³ units at ~~40~~ 25"),
        ("H<sub><b>2</b></sub>O, 2<sup>n+1</sup>, Tea<sup>®</sup>", "H₂O, 2^(n+1), Tea®"),
        ('<p style="TEXT-DECORATION: line-through !important"><b>40</b> €</p><del>1</del>', "~~40 €~~\n\n~~1~~"),
        ('19<span style="vertical-align:super">99</span>', "19⁹⁹"),
        ("<span>1</span><span lang=de>00</span> €", "100 €"),
        ("<center>1</center><center>2</center><dl><dt>3<dd>4</dl>5<hr>6", "1\n2\n3\n4\n5\n6"),
        ('<div style="display:flex">1</div><div style="display:flex">2</div>', "1\n2"),
        ("Yes<blockquote><div>Sure?</div><blockquote>No</blockquote></blockquote>Me", "Yes\n> Sure?\n> > No\nMe"),
        ('<a href="https://example.net/?a&amp;copy=1">&amp;lt;</a>', "[&lt;](https://example.net/?a&copy=1)"),
        ('<table><tr style="text-decoration:line-through"><td>Tea<td>3</table>', "~~Tea~~  ~~3~~"),
        ('<ol start="4"><li>a<li>b</ol>', "4. a\n 5. b"),
        ('<a href="https://example.net"><img alt="Pay"></a><img src="pixel">', "[[Pay]](https://example.net)"),
        ('<div style="display:none!important">Preview</div><s>a&#1;b</s>', "~~a b~~"),
    ],
)
def test_html_keeps_the_meaning_of_its_look(html, text):
    assert opened(f"Content-Type: text/html\n\n{html}".encode()).message.text == text


@pytest.mark.parametrize(
    ("options", "written", "text"),
    [
        ("", "One \nline.\n>> Old \n>> words\n> New\n From\n-- \nMe", "One line.\n>> Old words\n> New\nFrom\n-- \nMe"),
        ("; DelSp=Yes", "https://example.net/lo \nng", "https://example.net/long"),
    ],
)
def test_flowed_lines_are_joined(options, written, text):
    assert opened(f"Content-Type: text/plain; format=flowed{options}\n\n{written}".encode()).message.text == text


@pytest.mark.parametrize("depth", [40, 900, 5000])
def test_parts_nested_too_deep_are_refused(depth):
    with refused(Code.UNSUPPORTED):
        opened(b"".join(b"Content-Type: multipart/mixed; boundary=%d.\n\n--%d.\n" % (n, n) for n in range(depth)))


@given(st.lists(st.tuples(st.integers(0, 900), st.sampled_from([*b'\n\xff\0"<;=*@:(', None])), max_size=12))
def test_a_damaged_message_is_still_read_and_can_be_answered(damage):
    mime = bytearray(mime_message("Größe", "Text", ("é.bin", b"12"), Cc='"A, B" <a@example.net>', Message_ID="<a@b>"))
    for place, byte in damage:
        mime[place % len(mime) : place % len(mime) + 1] = b"" if byte is None else bytes([byte])
    reply = opened(composing.new_draft("me@example.org", "t", UNCHANGED, [], opened(bytes(mime)), True)).message
    assert (reply.subject[:3], reply.bcc) == ("Re:", [])


@given(WORDS, WORDS, st.text(st.characters(codec="utf-8", exclude_characters="\r\ufffd\ufeff")), st.binary())
def test_a_draft_says_exactly_what_was_written(subject, name, text, attached):
    people = [Person("a@example.net", name), Person("b@example.net")]
    content, files = (
        replace(UNCHANGED, to=people, subject=subject, text="first"),
        [FileContent("é 1.txt", "text/plain", attached)],
    )
    first = opened(composing.new_draft("me@example.org", "t", content, files, None, False), is_draft=True)
    draft = opened(composing.changed_draft("me@example.org", "u", first, replace(UNCHANGED, text=text), []))
    assert (draft.message.to, draft.message.subject, draft.message.text, draft.message.flaws) == (
        people,
        subject,
        text.rstrip(),
        [],
    )
    assert [content_of(part) for part in draft.attachments] == [attached]


def test_a_reply_does_not_decode_a_strangers_subject_a_second_time():
    answered = opened(b"Subject: =?utf-8?q?=3D=3Futf-8=3Fq=3FHi=3D0Athere=3F=3D?=\n\nwords")
    reply = opened(composing.new_draft("me@example.org", "t", UNCHANGED, [], answered, False))
    assert reply.message.subject == "Re: =?utf-8?q?Hi=0Athere?="


@pytest.mark.parametrize(
    "given", ["a@b@example.net", "ada", "a@example.net b@example.net", '"a <a@example.net>', "a@straße.de"]
)
def test_mail_never_goes_to_a_guess(given):
    with refused(Code.INVALID):
        people_in(given)


def test_a_name_may_have_quotes_and_commas():
    people = people_in(r'"Schmidt, Anna \"Ann\"" <anna@example.org>, bob@example.org')
    assert [(each.address, each.name) for each in people] == [
        ("anna@example.org", 'Schmidt, Anna "Ann"'),
        ("bob@example.org", ""),
    ]


@pytest.mark.parametrize("extra", ["mail", "calendar"])
def test_a_missing_extra_is_named(monkeypatch, extra):
    monkeypatch.setattr(extras, "find_spec", lambda name: name != "keyring")
    roles.provide_account_part(adapter := Adapter(extra), extra, {})
    assert (adapter.parts, f"the `{extra}` extra" in adapter.capabilities[0].reason) == ({}, True)
