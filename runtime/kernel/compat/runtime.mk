# SPDX-License-Identifier: GPL-2.0-or-later
# The rules with which kbuild makes the runtime. Whoever includes this sets `module` to the module's
# name, and `runtime` to the objects of the parts. With `records`, they also write down the commands
# that translator/kbuild/recipe.c needs and kbuild keeps in no .cmd file.
#
# Kernels are told apart by what they have and never by their version, since distributions take
# changes back to old versions. kernel_features.h holds the answers:
#
#   SPILE_EXPORTS_name   the kernel exports that symbol of exports.txt
#   SPILE_HAS_name       checks/name.c compiles, in this folder or in the port's

compat := $(src)/runtime/kernel/compat
# Of the folders in arch/, only that of the kernel's own processor is compiled.
port := runtime/kernel/arch/$(UTS_MACHINE)
runtime := $(filter $(port)/%,$(runtime)) $(filter-out runtime/kernel/arch/%,$(runtime))
checks := $(wildcard $(compat)/checks/*.c $(src)/$(port)/checks/*.c)
objects := $(addprefix $(obj)/,$(runtime))
verdicts := $(patsubst %.c,$(obj)/%.verdict,$(notdir $(checks)))
features := $(obj)/kernel_features.h
precompiled := $(obj)/empty.h.gch

$(module)-y += $(runtime)

$(verdicts) $(precompiled): part-of-module := y
$(verdicts) $(precompiled): modname := $(module)

$(verdicts): private check = $(filter %/$*.c,$(checks))
$(verdicts): $(obj)/%.verdict: $(checks)
	@if $(CC) $(c_flags) -Wno-error -Werror=incompatible-pointer-types -fsyntax-only $(check) 2>$@.log; then \
		echo '#define SPILE_HAS_$*'; else grep -qE ':[0-9]+: (fatal )?error: ' $@.log || { cat $@.log >&2; false; }; fi >$@

$(features): $(verdicts)
	@awk 'NR == FNR { wanted[$$1]; next } $$2 in wanted && $$3 == "vmlinux" { print "#define SPILE_EXPORTS_" $$2 }' \
		$(compat)/exports.txt $(objtree)/Module.symvers | cat - $^ >$@

$(objects) $(obj)/script.o: | $(features)

# Parsing the kernel's headers is three quarters of the work, so gcc does it once. It takes
# empty.h.gch for empty.h if that is the first include and the flags agree. Otherwise it reads the
# empty file, and the build is only slower. A plugin's state would not be saved.
ifeq ($(CONFIG_CC_IS_GCC)$(CONFIG_GCC_PLUGINS)$(filter-out 0,$(KBUILD_CHECKSRC)),y)
readers := $(filter $(obj)/runtime/kernel/%,$(objects)) $(verdicts)
$(readers): | $(precompiled)
$(readers): private NOSTDINC_FLAGS += -include $(obj)/empty.h
$(readers) $(precompiled): basename_flags := -DKBUILD_BASENAME='"runtime"'
$(precompiled): $(compat)/precompiled.h
	@: >$(obj)/empty.h
	@$(CC) $(filter-out -include %.h,$(c_flags)) -x c-header -o $@ $< || rm -f $@
endif

ifdef records
# An older kbuild runs objtool as a step of its own.
always-y += script.objtool $(runtime:.o=.objtool)
$(obj)/%.objtool:
	$(file >$@,$(subst $@,$(@:.objtool=.o),objtool := $(if $(findstring cmd_objtool,$(value cmd_cc_o_c)),,$(cmd_objtool))))

# kbuild reads this file for modpost too, and expands the step's label just before it runs the step.
# The record names the module's object in place of the list of modules, which -T reads.
# -w allows the undefined symbols of parts that the script does not need.
modpost_words = $(filter-out -T %modules.order,$(MODPOST) $(modpost-args)) -w $(obj)/$(module).o
override quiet_cmd_modpost = MODPOST $(file >$(obj)/modpost.command,modpost := $(modpost_words))
endif
