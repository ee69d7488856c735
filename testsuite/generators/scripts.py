# SPDX-License-Identifier: GPL-2.0-or-later
"""Generates well-typed scripts that call the whole tapset with wild arguments, in every context."""

import random
import re
from pathlib import Path

from harness.support import run, succeed

POINTS = ["timer.profile", "timer.ms(7)", "syscall.*", "syscall.*.return", 'kernel.trace("sched_switch")',
          'kernel.trace("sched_waking")', 'kernel.trace("kmalloc")', 'kernel.trace("mm_page_alloc")',
          'kernel.trace("softirq_entry")', 'kernel.trace("cpu_idle")', 'kernel.function("do_exit")',
          'kernel.function("vfs_read").return', 'kernel.trace("sched_process_exec")', "begin", "end.thread"]
NUMBERS = ["0", "1", "-1", "4096", "9223372036854775807", "(-9223372036854775807 - 1)", "0xffff888000000000",
           "0xffffffffff600000", "0xffffffffff5fd000", "0x7ffffffff000", "task_current()", "tid()", "uaddr()",
           "task_current()->mm", "task_current()->stack", "task_current()->files", "number", "kept[hits % 9]",
           "randint(300)", "(task_current() + randint(4000))", "(task_current() ^ 1 << randint(64))"]
STRINGS = ['""', '"%n%s"', '"0x1 0xffffffff81000000 -1"', "execname()", "text", 'sprintf("%600d", hits)', '"rip"',
           "backtrace()", "ubacktrace()"]
# These functions rightly end the run, or act outside it.
LEFT_OUT = re.compile(r"exit|abort|system|assert|switch_file|cpu_clock_")


def function_at(path, line):
    """The name of the function that holds this line of a tapset file."""
    above = Path(path).read_text().splitlines()[:int(line)]
    return re.findall(r"^(?:private )?function (\w+)", "\n".join(above), re.M)[-1]


def callable_functions(kernel):
    """Lists the tapset's functions as (name, type, parameter types), except those that need -g or a special probe."""
    listed = re.findall(r"^(\w+)(?::(\w+))? ?\((.*)\)", succeed("spile", "-r", kernel, "--dump-functions").stdout, re.M)
    functions = [(name, kind, re.findall(r":(\w+)", parameters)) for name, kind, parameters in listed
                 if not LEFT_OUT.match(name)]
    while True:
        calls = "".join(f"{name}({', '.join('0' if kind == 'long' else 'execname()' for kind in parameters)});\n"
                        for name, _, parameters in functions)
        result = run("spile", "-r", kernel, "-u", "-w", "-p2", "-", stdin=f"probe timer.s(1) {{ {calls} }}")
        refused = {int(line) - 1 for line in re.findall(r"^<input>:(\d+):", result.stderr, re.M)}
        blamed = {function_at(*place) for place in re.findall(r"^(\S+\.stp):(\d+):", result.stderr, re.M)}
        refused |= {line for line, (name, _, _) in enumerate(functions) if name in blamed}
        if not result.returncode:
            return functions
        assert refused, result.stderr
        functions = [function for line, function in enumerate(functions) if line not in refused]


class Writer:
    def __init__(self, seed, functions):
        self.random, self.functions = random.Random(seed), functions

    def value(self, kind, depth):
        choice = self.random.random() if depth else 0
        if choice < 0.6:
            return self.random.choice(NUMBERS if kind == "long" else STRINGS)
        if choice < 0.8:
            fitting = [function for function in self.functions if function[1] == kind]
            return self.call(self.random.choice(fitting), depth - 1)
        operator = self.random.choice("+ - * / % << >> & ^ <".split()) if kind == "long" else "."
        return f"({self.value(kind, depth - 1)} {operator} {self.value(kind, depth - 1)})"

    def call(self, function, depth):
        return f"{function[0]}({', '.join(self.value(kind, depth) for kind in function[2])})"

    def use(self, function):
        call = self.call(function, 1)
        return {"long": f"number = {call}", "string": f"text = {call}"}.get(function[1], call)

    def statement(self):
        number, text = self.value("long", 2), self.value("string", 1)
        return self.random.choice([
            f"kept[hits % 9] = {number}", f"tallies[{text}, hits % 3] <<< {number}", f"delete tallies[*, {number} % 3]",
            f"number = @cast({number}, \"task_struct\")->mm->exe_file->f_inode->i_ino", f"number = descend({number})",
            "foreach ([text, number] in tallies- limit 3) print(@hist_log(tallies[text, number]))",
            f'printf("%*m %s\\n", {self.value("long", 0)}, {number}, {text})', f"while ({number}) number++",
            f'text = @cast({number}, "file")$$', f'number = {text} =~ "(a|b*)+(.)$"; text = matched(2)'])

    def script(self, own_functions):
        statements = [*map(self.use, own_functions), *(self.statement() for _ in range(12))]
        self.random.shuffle(statements)
        parts = "".join(f'function part{i}(number:long, text:string) {{ try {{ {statement} }} catch {{ }} '
                        "if (hits % 50 == 0) println(number, text) }\n" for i, statement in enumerate(statements))
        choices = " ".join(f'if (turn == {i}) part{i}(kept[0], "a");' for i in range(len(statements)))
        return (f"global hits, kept, tallies%[50]\n{parts}"
                "function descend(n) { return n ? descend(n - 1) + 1 : 0 }\n"
                f"probe {', '.join(self.random.sample(POINTS, 4))} {{ turn = hits++ % {len(statements)}; {choices} }}\n"
                'probe end { tallies["", 0] <<< 1; kept[0] = hits; warn(sprint(kept[0], " hits")) }\n')


def generated_scripts(kernel, count):
    """Returns that many scripts, which between them call every function."""
    functions = callable_functions(kernel)
    return [Writer(seed, functions).script(functions[seed::count]) for seed in range(count)]
