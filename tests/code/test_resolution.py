"""Each test compares every relation of some kinds, so a wrong one fails it as a missing one does."""

from ptolemy.code.languages import parse
from ptolemy.code.resolution import resolve


def relations(tree, *kinds):
    files = {path: parse(path, text.encode()) for path, text in tree.items()}
    assert not [path for path, file in files.items() if file.error_line]
    found = resolve(files.values())
    assert found == resolve(reversed(files.values()))

    def name(path, at):
        return path if at is None else files[path].symbols[at].qualified_name

    return {
        f"{name(each.source_path, each.source)} {each.kind} {name(each.target_path, each.target)}"
        + " later" * each.deferred
        for each in found
        if each.kind in (kinds or ("calls", "inherits", "overrides"))
    }


PYTHON = {
    "lib/src/shop/__init__.py": "from .store import Store as Shop\nfrom .tools import *\n",
    "lib/src/shop/tools.py": "def tidy(): ...\ndef close(): ...\n",
    "lib/src/shop/store.py": """
from . import tools
class Base:
    def save(self): tools.tidy()
    def get(self): ...
class Store(Base):
    def __init__(self, backup: "Base | None"): self.backup = backup
    def save(self):
        super().save()
        self.backup.get()
def opened() -> Store: ...
""",
    "app/main.py": """
import json, shop.store
from shop import Shop, tidy
def made():
    s = Shop(None)
    s.get()
def returned(): shop.store.opened().save()
def starred(): tidy()
def unknown(s, tidy):
    from shop.tools import missing
    s.get(), s.close(), close(), tidy(), json.loads("")
""",
    "app/json/fixtures.py": "def loads(): ...\n",
}


def test_python_calls_follow_reexports_bases_and_plain_types_and_never_a_bare_name():
    assert relations(PYTHON) == {
        *("Base.save calls tidy", "Store inherits Base", "Store.save overrides Base.save"),
        *("Store.save calls Base.save", "Store.save calls Base.get"),
        *("made calls Store", "made calls Store.__init__", "made calls Base.get"),
        *("returned calls opened", "returned calls Store.save", "starred calls tidy"),
    }


def test_python_imports_cross_a_monorepo_and_one_in_a_function_is_deferred():
    assert {each.replace("lib/src/shop/", "") for each in relations(PYTHON, "imports")} == {
        *("__init__.py imports store.py", "__init__.py imports tools.py", "store.py imports tools.py"),
        *("app/main.py imports store.py", "app/main.py imports __init__.py", "app/main.py imports tools.py later"),
    }


def test_circles_of_imports_and_bases_end():
    tree = {
        "a.py": "from b import *\nfrom b import x\nclass A(B): ...\nx()\nA().f()",
        "b.py": "from a import *\nclass B(A): ...",
    }
    assert relations(tree) == {"A inherits B", "B inherits A", "a.py calls A"}


def test_go_follows_module_paths_embedding_and_block_scope():
    tree = {
        "svc/go.mod": "module example.com/svc\n",
        "svc/db-v2/a.go": "package db\ntype Base struct{}\ntype Store struct{ *Base }\nfunc Open() *Store\n",
        "svc/db-v2/b.go": "package db\nfunc (b *Base) Close() {}\nfunc (s Store) Get() { s.Close() }\n",
        "svc/main.go": """package main
import ("example.com/svc/db-v2"; other "example.org/db")
func run() { s := db.Open(); { s := other.Open(); s.Close() }; s.Get() }
""",
    }
    assert relations(tree) == {
        "Store inherits Base",
        "Store.Get calls Base.Close",
        "run calls Open",
        "run calls Store.Get",
    }
    assert relations(tree, "imports") == {"svc/main.go imports svc/db-v2/a.go"}


def test_typescript_follows_workspaces_paths_barrels_and_jsx():
    tree = {
        "core/package.json": '{"name": "@shop/core", "main": "dist/index.js"}',
        "core/src/index.ts": 'export * from "./store.js"; export { default as make } from "./make";',
        "core/src/store.ts": "interface Saves { save(): void }\nexport class Store implements Saves { save() {} }",
        "core/src/make.ts": "export default function build() {}\nfunction hidden() {}",
        "web/tsconfig.json": '{ // paths\n"compilerOptions": {"paths": {"@/*": ["./src/*"],}}}',
        "web/src/button.jsx": "export const Button = () => <div />;",
        "web/src/page.tsx": """import { Store, make, hidden } from "@shop/core";
import * as ui from "@/button";
class Page {
  constructor(private store: Store) {}
  draw(other) { this.store.save(); make(); hidden(); other.draw(); return <ui.Button /> }
}""",
    }
    assert relations(tree) == {
        *("Store inherits Saves", "Store.save overrides Saves.save"),
        *("Page.draw calls Store.save", "Page.draw calls build", "Page.draw calls Button"),
    }


def test_commonjs_exports_are_followed():
    tree = {
        "base.js": "class Base { constructor() {} run() {} }\nmodule.exports = Base",
        "lib/index.js": "function a() {}\nmodule.exports = { renamed: a, b() {} }",
        "main.js": """const Base = require('./base'), { renamed } = require('./lib')
class Job extends Base { constructor() { super(); this.run() } }
exports.go = () => { renamed(); require('./lib').b(); [].map(renamed => renamed.run()) }""",
    }
    assert relations(tree) == {
        *("Job inherits Base", "Job.constructor calls Base.constructor", "Job.constructor calls Base.run"),
        *("go calls a", "go calls b"),
    }


def test_rust_follows_mod_files_pub_use_traits_and_calls_in_macros():
    tree = {
        "Cargo.toml": '[package]\nname = "my-shop"\n',
        "src/lib.rs": "mod db;\npub use db::store::Store;\npub trait Saves { fn save(&self); }\nfn tidy() {}",
        "src/db/mod.rs": "pub mod store;",
        "src/db/store.rs": """use super::super::Saves;
pub struct Store { len: usize }
impl Store { pub fn open() -> Result<Self, E> {} pub fn len(&self) -> usize { self.len } }
impl Saves for Store { fn save(&self) { crate::tidy(); self.len(); } }
mod tests { use super::*; fn unchecked() { Store::open().len(); } }""",
        "tests/it.rs": "use my_shop::Store;\nfn works() { let s = Store::open().unwrap(); assert_eq!(s.len(), 0); }",
    }
    assert relations(tree) == {
        *("Store inherits Saves", "Store.save overrides Saves.save", "Store.save calls tidy"),
        *("Store.save calls Store.len", "tests.unchecked calls Store.open"),
        *("works calls Store.open", "works calls Store.len"),
    }


def test_java_follows_packages_wildcards_static_imports_and_arity():
    tree = {
        "db/Base.java": "package shop.db; public class Base { void put(int a) {} static void tidy(int... a) {} }",
        "db/Store.java": "package shop.db; public class Store extends Base { Store() {} void put(int a, int b) {} }",
        "App.java": """package shop; import shop.db.*; import static shop.db.Base.tidy; import java.util.Map;
class App {
  void one() { store.put(1); tidy(1, 2); }
  void two() { var made = new Store(); made.put(1, 2); }
  void other(Map store) { store.put(1, 2); }
  Store store;
}""",
    }
    assert relations(tree) == {
        *("Store inherits Base", "App.one calls Base.put", "App.one calls Base.tidy"),
        *("App.two calls Store", "App.two calls Store.Store", "App.two calls Store.put"),
    }
    assert relations(tree, "imports") == {"App.java imports db/Base.java", "App.java imports db/Store.java"}


def test_of_two_python_wildcards_the_later_wins_and_a_case_binds_its_names():
    tree = {
        "base.py": "class Base: ...\ndef load(): Base()\n",
        "local.py": "from fast import *",
        "fast.py": "def quick(): ...\nload = quick\n",
        "main.py": """from base import *
from local import *
def run(): load()
def pick(job):
    match job:
        case Job(step=quick): quick()
        case [run, *pick]: run(), pick()
""",
    }
    assert relations(tree) == {"load calls Base", "run calls quick"}


def test_a_python_class_body_sees_its_own_members_and_a_method_does_not():
    source = "def make(): ...\nclass A:\n  def make(): ...\n  made = make()\n  def run(self): make()\n"
    assert relations({"a.py": source}) == {"A calls A.make", "A.run calls make"}


def test_a_named_callback_hides_a_function_of_its_name():
    assert not relations({"a.js": "function tick() {}\nsetTimeout(function tick() { tick() })"})


def test_go_promotes_the_shallowest_method_and_a_switch_keeps_its_variables():
    source = """package a
type Deep struct{}; type Left struct{ Deep }; type Right struct{}; type Both struct{ Left; Right }
func (Deep) Close() {}
func (Right) Close() {}
func promoted(b Both) { b.Close() }
func switched(x Right, other Deep) { switch x := other; {}; x.Close() }
func selected(x Right, other Deep) { select { case <-a: x := other; default: x := other }; x.Close() }
"""
    expected = {f"{name} calls Right.Close" for name in ("promoted", "switched", "selected")}
    assert relations({"a.go": source}, "calls") == expected


def test_an_exported_property_does_not_hide_the_name_that_it_wraps():
    tree = {
        "http.js": "function send() {}\nmodule.exports = { get: send, put: send }",
        "a.js": "const { get } = require('./http')\nexports.get = function () { get() }",
        "b.js": "const { put } = require('./http')\nmodule.exports = { put() { put() } }",
        "c.js": "module.exports = function again() { require('./a').get(); require('./b').put(); again() }",
    }
    assert relations(tree) == {
        *("get calls send", "put calls send"),
        *("again calls get", "again calls put", "again calls again"),
    }


def test_the_most_specific_of_a_tsconfigs_paths_wins():
    tree = {
        "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["src/*"], "@/ui/*": ["kit/*"], "@/ui/b": ["b"]}}}',
        **dict.fromkeys(("src/ui/a.ts", "kit/a.ts", "kit/b.ts", "b.ts"), ""),
        "main.ts": 'import "@/ui/a"; import "@/ui/b";',
    }
    assert relations(tree, "imports") == {"main.ts imports kit/a.ts", "main.ts imports b.ts"}


def test_a_rust_glob_passes_over_private_functions_unless_it_is_of_an_ancestor():
    source = """mod a { fn load() {} }
mod b { pub use crate::quick as load; }
fn quick() {}
mod c { use crate::a::*; use crate::b::*; fn run() { load(); } }
mod tests { use super::*; fn works() { quick(); } }
"""
    assert relations({"lib.rs": source}) == {"c.run calls quick", "tests.works calls quick"}


def test_a_java_pattern_hides_a_field():
    source = """class A { void go() {} } class B { void go() {} }
class App { A it;
  void typed(Object o) { switch (o) { case B it -> it.go(); default -> {} } }
  void taken(Object o) { if (o instanceof Box(B it)) it.go(); }
  void after(Object o) { switch (o) { case B it -> {} default -> {} } try (B it = o) {} it.go(); }
}"""
    assert relations({"App.java": source}) == {"App.typed calls B.go", "App.taken calls B.go", "App.after calls A.go"}
