import json
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from ptolemy.code.languages import language_of, parse
from ptolemy.code.parsed import MAX_FILE_BYTES, ParsedFile
from ptolemy.code.resolution import resolve
from ptolemy.errors import Invalid, TooLarge

WIRE = TypeAdapter(ParsedFile)
SAMPLES = {
    "tests/test_café.py": '''"""Orders."""
import os
KEY = "hunter2"
class Café(Base):
    """Serves 客.

    More."""
    @retry("hunter2")
    async def open(self, key: "Key" = "hunter2",  # hunter2
                   pin=314159) -> int:
        def inner(): return "hunter2"
if os.name:
    def test_last(): pass
def last(): Café().open()
''',
    "café_test.go": """package shop
const Key = "hunter2"
// Café serves 客.
type Café struct { pin int `json:"hunter2"` }
func (c *Café) Open(key string /* hunter2 */) int { return 314159 }
func TestLast(t *testing.T) { x := &Café{}; x.Open("") }
func last() {}
""",
    "café.test.tsx": """import { a } from "./a";
export const KEY = "hunter2", { token = "hunter2" } = process.env;
/** Serves 客.
 * @public */
export class Café extends Base {
  open({ key = "hunter2" }, pin: number = 314159): number { return 1 }
}
it("opens", () => { new Café().open() });
const last = (key = `hunter2`) => <Café />;
""",
    "café.rs": """use std::fmt;
const KEY: &str = "hunter2";
/// Serves 客.
#[derive(Debug)]
pub struct Café { pin: u32 }
impl Café {
    pub fn open(&self, key: &str) -> u32 { 314159 }
}
#[test]
fn opens() { assert_eq!(Café { pin: 1 }.pin, 1); }
fn last() {}
""",
    "Café.java": """package shop;
/** Serves 客. */
public class Café extends Base {
    static String KEY = "hunter2";
    int open(@Value("hunter2") String key) { return 314159; }
    @Test
    void opens() { open(KEY); }
    void last() {}
}
""",
}
every_language = pytest.mark.parametrize("path", SAMPLES)


def parsed(path, text=None):
    return parse(path, (SAMPLES[path] if text is None else text).encode())


def named(file, name):
    return next(symbol for symbol in file.symbols if symbol.name.lower() == name)


def test_the_name_of_a_file_gives_its_language():
    names = ["a/b.py", "B.JSX", "x.d.ts", "a/go.mod", "notes.md", "py", "a.rs/b"]
    assert list(map(language_of, names)) == ["python", "javascript", "typescript", "manifest", None, None, None]


@every_language
def test_a_type_its_method_and_a_test_are_found(path):
    file = parsed(path)
    owner, method = named(file, "café"), named(file, "open")
    assert owner.doc.endswith("erves 客.")
    assert (method.kind, method.qualified_name.lower()) == ("method", "café.open")
    assert file.symbols[method.parent] == owner
    assert method.name in SAMPLES[path].splitlines()[method.start_line - 1]
    assert sum(symbol.is_test for symbol in file.symbols) == 1
    assert (file.error_line, file.lines) == (None, SAMPLES[path].count("\n"))


@every_language
def test_no_value_or_body_leaves_the_file(path):
    file = parsed(path)
    sent = WIRE.dump_json(file)
    assert b"hunter2" not in sent and b"314159" not in sent
    assert "key" in named(file, "open").signature
    assert WIRE.dump_json(WIRE.validate_json(sent)) == sent


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", '"""Use postgres://app:hunter2x@db."""\ndef f():\n    """Use ghp_hunter2hunter2hunter2."""'),
        ("a.go", f"package a\n// -----BEGIN PRIVATE KEY-----\n// {'hunter2' * 9}\nfunc F() {{}}"),
        ("a.java", "/** The password is hunter2hunter2. */\nclass A {}"),
        ("a.test.js", 'test("logs in with token=hunter2hunter2", () => { f() })'),
    ],
)
def test_a_secret_in_a_comment_or_a_title_is_masked(path, source):
    sent = WIRE.dump_json(parse(path, source.encode()))
    assert b"hunter2" not in sent and b"[secret]" in sent


def test_python_has_its_nested_async_and_conditional_definitions():
    file = parsed("tests/test_café.py")
    assert [(symbol.qualified_name, symbol.signature, symbol.end_line) for symbol in file.symbols] == [
        ("KEY", "KEY = …", 3),
        ("Café", "class Café(Base)", 11),
        ("Café.open", 'async def open(self, key: "Key" = …, pin=…) -> int', 11),
        ("Café.open.inner", "def inner()", 11),
        ("test_last", "def test_last()", 13),
        ("last", "def last()", 14),
    ]


def test_an_annotation_that_names_no_class_binds_nothing():
    assert not parsed("a.py", "class A:\n  x: ClassVar[None] = None\n  y: None | None\n  z: B | C\n").bindings


@every_language
def test_a_file_as_people_save_it_gives_the_same_result(path):
    text, clean = SAMPLES[path], parsed(path)
    for saved in ("\ufeff" + text.replace("\n", "\r\n"), unicodedata.normalize("NFD", text), text.rstrip()):
        file = parsed(path, saved)
        assert (file.symbols, file.references, file.error_line) == (clean.symbols, clean.references, None)


@pytest.mark.parametrize(
    ("path", "broken"),
    [
        ("tests/test_café.py", "def broken(a:\n    x = [1,\n"),
        ("café_test.go", "func broken() { if x {\n"),
        ("café.test.tsx", "function broken() { foo(1,\n"),
        ("café.rs", "fn broken() { foo(1,\n"),
        ("Café.java", "import a.b.;\n"),
    ],
)
def test_the_rest_of_a_file_survives_a_syntax_error(path, broken):
    first, rest = SAMPLES[path].split("\n", 1)
    head, _, tail = rest.partition("class Café(")
    before, after = (f"{first}\n{head}", f"class Café({tail}") if tail else (f"{first}\n", rest)
    file = parsed(path, before + broken + after)
    assert 1 <= file.error_line - before.count("\n") <= 2
    assert {"café", "open", "last"} <= {symbol.name.lower() for symbol in file.symbols}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.sampled_from(list(SAMPLES)), st.integers(0, 350), st.integers(0, 40), st.text("(){}[]<>.:=\"'@\n é", max_size=4)
)
def test_any_damage_gives_a_file_that_the_index_accepts(path, at, length, junk):
    file = parsed(path, SAMPLES[path][:at] + junk + SAMPLES[path][at + length :])
    received = WIRE.validate_json(WIRE.dump_json(file))
    assert resolve([received]) == resolve([file])


def test_a_long_run_of_python_comments_is_passed_over_but_not_one_in_a_string():
    """Read line by line, these would pass the parser's deadline a hundred times over."""
    comments, quoted = "# it's '''\n\n" * 60_000, "#\n" * 30
    file = parsed("a.py", f'x = "\\"" # """\n{comments}def f():\n  """\n{quoted}# end"""\n  g()\n')
    assert (file.error_line, file.symbols[1].start_line) == (None, 120_002)
    assert file.symbols[1].doc.endswith("# end") and [each.target for each in file.references] == ["g"]


def test_deep_nesting_and_long_chains_do_not_crash():
    file = parsed("a.js", "function f() {\n" * 1500 + "a" + "\n.b()" * 1500 + "}\n" * 1500 + "function last() {}\n")
    assert WIRE.validate_json(WIRE.dump_json(file)).symbols[-1].name == "last"


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("big.py", b"#" * (MAX_FILE_BYTES + 1), "2 MiB"),
        ("app.js", b"f();" * 5000, "minified"),
        ("wide.go", "package a".encode("utf-16"), "UTF-8"),
    ],
    ids=["large", "minified", "utf-16"],
)
def test_a_file_that_cannot_be_indexed_is_named_with_the_cause(path, content, cause):
    with pytest.raises((Invalid, TooLarge), match=f"{path}.*{cause}"):
        parse(path, content)


def test_a_row_that_points_at_no_symbol_is_refused():
    sent = json.loads(WIRE.dump_json(parsed("café.rs")))
    with pytest.raises(ValidationError, match="does not have"):
        WIRE.validate_python({**sent, "references": [["calls", 99, "f", 1]]})
