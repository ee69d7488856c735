# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests which C++ and Rust functions a name means, with DWARF and with symbols alone. No module is run."""

import re
from pathlib import Path

import pytest

from harness.kernels import MAIN
from harness.sites import listed_names, offsets_of
from harness.support import FIXTURES, refuse, shell, succeed

pytestmark = [pytest.mark.usefixtures("runtimes"), pytest.mark.shares("cxx_names")]

SOURCE = FIXTURES / "overloads.cc"
OVERS = "over_void over_int over_text over_string over_vector over_port"
METHODS = "method method+ method_const"
OPERATORS = "star star_assign subscript call less shift convert delete_array"

# Each name, and the functions that it means. A + marks a template's second instance.
MEANINGS = {
    "over": OVERS, "::over": OVERS, "over(*)": OVERS,
    "over()": "over_void", "over(void)": "over_void", " over ( int ) ": "over_int", "void over(signed);": "over_int",
    "over(const char *text, double &real)": "over_text", "over(char const*,double&)": "over_text",
    "over(const char *const, *)": "over_text",
    "over(size_t, const std::string&)": "over_string", "over(long unsigned int, string const &)": "over_string",
    "over(void (*)(int), const std::vector<int>&)": "over_vector", "over(unsigned short)": "over_port",
    "ov*(int)": "over_int", "_Z4overi": "over_int",
    "local": "local_int local_inlined", "local(int)": "local_int",
    "Hidden::seek": "seek", "(anonymous namespace)::Hidden::seek()": "seek", "{anonymous}::Hidden::seek": "seek",
    "method": METHODS, "Box::method": METHODS, "ns::Box::method": METHODS, "::ns::v1::Box::method": METHODS,
    "Box<*>::method": METHODS, "meth*": METHODS, "Box::m*": METHODS,
    "Box<long>::method": "method+", "ns :: Box< long int > :: method": "method+",
    "Box<int>::method(int&)": "method", "Box::method(int &) const": "method_const", "method const": "method_const",
    "Box::size()": "size",
    "Box::Box": "construct construct+", "Box<int>::Box()": "construct", "~Box": "destroy destroy+",
    "ns::Box<long>::~ Box": "destroy+",
    "Box::operator*": "star", "operator *": "star", "operator*()": "star", "operator*(*)": "star",
    "Box::operator*=": "star_assign", "operator[]": "subscript", "Box::operator [] (int)": "subscript",
    "Box::operator()": "call", "operator()()": "call", "operator<": "less", "operator< <int>": "less",
    "operator<<": "shift", "operator<<<int>": "shift", "Box::operator const char*": "convert",
    "operator char const *() const": "convert", "operator delete []": "delete_array",
    "ns::v1::Box<int>::operator*": OPERATORS,
    "tagged": "tagged", "tagged[abi:cxx11]": "tagged", "ns::tagged": "tagged",
    "get": "inner_twin outer_twin", "Twin::get": "outer_twin", "::Twin::get": "outer_twin",
    "ns::Twin::get": "inner_twin",
    "twice": "twice twice+", "twice<int,1>": "twice", "twice<int>": "twice", "twice(const int&)": "twice",
    "twice<std::pair<int, long>, 2>": "twice+", "twice<pair<int,long>>": "twice+",
    "pointed<char*>": "pointed", "pointed(char **)": "pointed+",
    "constants<3, true, 'a'>": "constants",
    "main::{lambda}": "lambda lambda_inlined", "operator()(int)": "lambda",
}
MEANINGS_IN_DWARF = {
    "over(port_t)": "over_port", "local(char)": "local_inlined", "Hidden::peek(short) const": "peek_inlined",
    "Box::small": "small_inlined", "_ZN2ns2v13BoxIiE5smallEi": "small_inlined",
    "main()::<lambda(char)>": "lambda_inlined", "main::{lambda(int)}::operator()": "lambda",
}


@pytest.fixture(scope="module", params=["g++", "clang++"])
def programs(request, tmp_path_factory):
    """The fixture with DWARF, and the same code with only its symbols."""
    folder = tmp_path_factory.mktemp("overloads")
    shell(f"{request.param} -w -O0 -g {SOURCE} -o described; strip -g described -o bare", cwd=folder)
    return folder / "described", folder / "bare"


def functions_at(program, offsets):
    """What the fixture's comments call the functions that start at the offsets, by the line that each one stores."""
    code, lines = program.read_bytes(), SOURCE.read_text().splitlines()
    marks = [int.from_bytes(re.compile(rb"(..)\x5e\x7a", re.S).search(code, offset)[1], "little") for offset in offsets]
    return sorted(lines[mark % 0x8000 - 1].rpartition("// ")[2] + "+" * (mark >> 15) for mark in marks)


def meanings_of(program, names):
    return {name: functions_at(program, offsets) for name, offsets in offsets_of(program, names).items()}


def test_names_with_dwarf(programs):
    wanted = {**MEANINGS, **MEANINGS_IN_DWARF}
    assert meanings_of(programs[0], wanted) == {name: sorted(text.split()) for name, text in wanted.items()}


def test_a_line_picks_one_lambda(programs):
    lines = SOURCE.read_text().splitlines()
    wanted = {f"operator()@overloads.cc:{number}": [line.rpartition("// ")[2]]
              for number, line in enumerate(lines, 1) if "// lambda" in line}
    assert len(wanted) == 2 and meanings_of(programs[0], wanted) == wanted


def test_a_callee_takes_the_same_names(programs):
    for name, wanted in ("Box::small", "small_inlined"), ("local(char)", "local_inlined"):
        assert functions_at(programs[0], offsets_of(programs[0], ["main"], f'.callee("{name}")')["main"]) == [wanted]


def test_names_with_symbols_alone(programs):
    assert meanings_of(programs[1], MEANINGS) == {
        name: sorted(function for function in text.split() if "inlined" not in function)
        for name, text in MEANINGS.items()}


def test_what_cxxfilt_prints_means_its_own_symbol(programs):
    symbols = re.findall(r"^0*(\w+) [TtWw] (_Z\S+)$", succeed("nm", programs[1]).stdout, re.M)
    names = succeed("c++filt", stdin="\n".join(symbol for _, symbol in symbols)).stdout.splitlines()
    starts = {}
    for (address, _), name in zip(symbols, names):
        starts.setdefault(name, set()).add(int(address, 16))
    assert len(starts) > 40
    for program in programs:
        found = offsets_of(program, starts, ".return")
        assert {name: set(offsets) for name, offsets in found.items()} == starts


def test_what_gdb_and_the_listing_print_is_accepted(programs):
    printed = succeed("gdb", "-batch", "-nx", "-ex", "info functions -q -n .", programs[0]).stdout
    declarations = re.findall(r"^\d+:\t(.*)", printed, re.M)
    assert len(declarations) > 40
    for program, names in (programs[0], declarations), *((each, listed_names(each, "*")) for each in programs):
        assert [name for name, offsets in offsets_of(program, names).items() if not offsets] == []


def test_doubts_about_a_name_are_told(programs):
    def warning(program, name):
        return succeed("spile", "-r", MAIN, "-p2", "-e", f'probe process("{program}").function("{name}") {{}}').stderr

    for program in programs:
        assert "for the one operator, write 'operator*(*)'" in warning(program, "operator*")
        assert warning(program, "Box::operator*") == ""
    assert "'ns::tagged' is taken for 'ns::current::tagged[abi:cxx11]'" in warning(programs[1], "ns::tagged")
    assert warning(programs[0], "ns::tagged") == ""


@pytest.mark.parametrize("name, hint", [
    ("over(long)", "over(char const*, double&)"), ("::Box::method", "ns::v1::Box<long>::method(int&)"),
    ("Box<char>::size", "ns::v1::Box<int>::size() const"), ("ns::size", "ns::v1::Box<int>::size() const"),
    ("tagged[abi:other]", "ns::current::tagged[abi:cxx11]()")])
def test_a_near_miss_lists_the_functions(programs, name, hint):
    for program in programs:
        result = refuse(f"has no function '{name}'; functions with such a name are:",
                        "spile", "-r", MAIN, "-l", f'process("{program}").function("{name}")')
        assert hint in result.stderr


def test_rust_paths():
    """The symbols are written in rustc's legacy mangling and in v0."""
    symbols = {
        "legacy_method": "_ZN4shop4Till4ring17h0123456789abcdefE",
        "legacy_trait": "_ZN49_$LT$shop..Till$u20$as$u20$core..fmt..Display$GT$3fmt17hfedcba9876543210E",
        "legacy_closure": "_ZN4shop4main28_$u7b$$u7b$closure$u7d$$u7d$17h00112233445566abE",
        "method": "_RNvMCs1234567890a_4shopNtB2_4Cart4push",
        "generic": "_RINvCs1234567890a_4shop5totallEB2_",
        "closure": "_RNCNvCs1234567890a_4shop4open0B3_",
        "generic_closure": "_RINCNvCs1234567890a_4shop4shut0lEB4_"}
    Path("shop.c").write_text("int main() {}\n" + "".join(
        f'void {label}(void) __asm__("{symbol}"); void {label}(void) {{}}\n' for label, symbol in symbols.items()))
    shell("cc shop.c -o shop")
    listing = succeed("nm", "shop").stdout
    starts = {symbol: int(address, 16) for address, symbol in re.findall(r"(\w+) T (\S+)", listing)}
    wanted = {
        "Till::ring": "legacy_method", "shop::Till::ring::h0123456789abcdef": "legacy_method",
        "Till::fmt": "legacy_trait", "Display::fmt": "legacy_trait", "<Till as Display>::fmt": "legacy_trait",
        "main::{{closure}}": "legacy_closure", "shop::Cart::push": "method", "<shop::Cart>::push": "method",
        "total": "generic", "shop::total::<i32>": "generic", "total<i32>": "generic",
        "open::{closure#0}": "closure", "open::{{closure}}": "closure",
        "shut::{closure#0}": "generic_closure", "{closure#0}<i32>": "generic_closure",
        **{succeed("c++filt", symbol).stdout.strip(): label for label, symbol in symbols.items()}}
    assert offsets_of("./shop", wanted) == {name: [starts[symbols[label]]] for name, label in wanted.items()}
