// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the current thread's block of a file's thread-local storage (TLS).
 *
 * A program's own block is at a fixed distance from the thread pointer. A library's is wherever the
 * dynamic loader has put it, so the handler asks the loader's own tables, as a debugger does
 * (runtime/kernel/memory/tls.c). Their layout depends on the loader, which is therefore chosen
 * here. The handler checks that the process has that very loader.
 */
#include "lib/elf/loader_layout.h"
#include "lib/elf/loading.h"
#include "translator/cdata/lowering.h"
#include "translator/providers/programs.h"

#include <string.h>

#define NUMBER(value) expr_number(lowering->arena, at, (int64_t)(value))
#define CALL(symbol, ...) call_intrinsic(lowering, at, INTRINSIC_##symbol, ##__VA_ARGS__, NULL)
#define PLUS(left, number) expr_binary(lowering->arena, at, OP_ADD, left, NUMBER(number))
#define FILE_NUMBER(binary) NUMBER(address_book_add_file(&lowering->compilation->addresses, binary))

static bool probe_is_in(const struct lowering *lowering, const struct binary *binary)
{
	return scope_of(lowering)->place && scope_of(lowering)->binary == binary;
}

static const char *interpreter_of_program(struct binary *binary)
{
	return binary && binary->kind == BINARY_USER && binary_open(binary, NULL) &&
			       binary_is_program(binary) ?
		       binary_interpreter(binary) :
		       NULL;
}

/* The loader of the probed program, or else of the target, or else of any that the script names. */
static const char *interpreter_in_use(struct lowering *lowering)
{
	struct compilation *compilation = lowering->compilation;
	const char *path = interpreter_of_program(scope_of(lowering)->binary) ?:
				   interpreter_of_program(find_target_program(compilation, NULL));

	LIST_FOR_EACH(binary, compilation->binaries->all)
		path = path ?: interpreter_of_program(binary);
	return path;
}

/* Returns the "/proc/PID/root" that a path into a container starts with, or "". */
static const char *root_of(struct arena *arena, const char *path)
{
	const char *root = g_str_has_prefix(path, "/proc/") ? strstr(path, "/root/") : NULL;

	return root ? arena_strndup(arena, path, (size_t)(root - path) + strlen("/root")) : "";
}

/* A library that names its C library rules out the other's loader, such as that of a mere shell. */
static const char *interpreter_for(struct lowering *lowering, struct binary *library)
{
	const char *in_use = interpreter_in_use(lowering);
	const bool uses_musl = in_use && strstr(in_use, "ld-musl");

	if (binary_needs(library, "libc.so") || binary_needs(library, "libc.musl-*"))
		return uses_musl ? in_use : library->arch->abi.musl_loader;
	if (uses_musl && (binary_needs(library, "libc.so.6") || binary_needs(library, "ld-linux*")))
		return library->arch->abi.loader;
	return in_use ?: library->arch->abi.loader;
}

/*
 * A loader that lies beside the library is preferred for glibc's own libc, which works with no
 * other. It is also preferred in a container, whose absolute symbolic links lead out of it.
 */
static const char *loader_path_for(struct lowering *lowering, struct binary *library)
{
	g_autofree char *folder = g_path_get_dirname(library->path);
	const char *interpreter = interpreter_for(lowering, library),
		   *root = root_of(lowering->arena, library->path),
		   *beside = arena_printf(lowering->arena, "%s%s", folder,
					  strrchr(interpreter, '/') ?: "");

	if ((*root || g_str_has_suffix(library->path, "/libc.so.6")) &&
	    g_file_test(beside, G_FILE_TEST_IS_REGULAR))
		return beside;
	return arena_printf(lowering->arena, "%s%s", root, interpreter);
}

/* A build id is of use only in a file whose start is at its load bias. */
static struct loaded_build_id usable_build_id(struct binary *binary)
{
	return binary_first_address(binary) ? (struct loaded_build_id){ 0 } :
					      binary_loaded_build_id(binary);
}

static struct expr *in_loader(struct lowering *lowering, struct binary *loader, uint64_t address,
			      struct location at)
{
	const struct loaded_build_id id = usable_build_id(loader);

	return PLUS(
		CALL(spile_loader_start, FILE_NUMBER(loader), NUMBER(id.address), NUMBER(id.word)),
		address - binary_first_address(loader));
}

static struct expr *link_map_of(struct lowering *lowering, struct binary *library,
				struct expr *debug, struct location at)
{
	const struct loaded_build_id id = usable_build_id(library);
	GElf_Phdr dynamic;

	if (!binary_find_segment(library, PT_DYNAMIC, &dynamic))
		dynamic.p_vaddr = 0;
	if (probe_is_in(lowering, library) || !id.address)
		return CALL(spile_link_map_at, debug, FILE_NUMBER(library),
			    lower_user_address(lowering, library, dynamic.p_vaddr, at));
	return CALL(spile_link_map_of_build, debug, FILE_NUMBER(library), NUMBER(dynamic.p_vaddr),
		    NUMBER(id.address), NUMBER(id.word));
}

static struct expr *library_block(struct lowering *lowering, const struct c_variable *variable,
				  struct location at)
{
	struct binary *library = variable->binary;
	g_autoptr(GError) error = NULL;
	struct binary *loader =
		find_user_file(lowering->compilation, loader_path_for(lowering, library), &error);
	struct loader_layout layout;

	if (!loader || !loader_layout_read(loader, &layout, &error)) {
		semantic_error(
			lowering->compilation, at,
			"$%s is thread-local, and only its library's loader can say where: %s",
			variable->name, error->message);
		return NUMBER(0);
	}

	struct expr *debug = in_loader(lowering, loader, layout.debug, at);

	if (!layout.is_musl)
		return CALL(spile_glibc_tls_block, link_map_of(lowering, library, debug, at),
			    FILE_NUMBER(library),
			    in_loader(lowering, loader, layout.slotinfo_list, at),
			    NUMBER(layout.modid_offset), NUMBER(layout.static_offset));
	debug = place_read(lowering, &(struct place){ ctype_long(), at, debug, .in_user = true });
	return CALL(spile_musl_tls_block, link_map_of(lowering, library, debug, at),
		    FILE_NUMBER(library));
}

struct expr *lower_tls_block(struct lowering *lowering, const struct c_variable *variable,
			     struct location at)
{
	struct binary *binary = variable->binary;
	GElf_Phdr segment;

	if (binary->kind != BINARY_USER || !binary_find_segment(binary, PT_TLS, &segment)) {
		semantic_error(lowering->compilation, at,
			       "$%s is thread-local, but %s has no thread-local storage",
			       variable->name, binary->name);
		return NUMBER(0);
	}
	if (!binary_is_program(binary))
		return library_block(lowering, variable, at);
	return PLUS(probe_is_in(lowering, binary) ?
			    CALL(spile_thread_pointer) :
			    CALL(spile_thread_pointer_in, FILE_NUMBER(binary)),
		    binary->arch->abi.tls_block_offset(segment.p_memsz, segment.p_align ?: 1));
}
