/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the tapset declares with @runtime. Each takes the context, then the place for its result if
 * that is a string, then the script's arguments. Part of script.h.
 */
#pragma once

SPILE_INLINE int64_t spile_current_task(const struct spile_context *c)
{
	return (int64_t)c->task;
}

SPILE_INLINE int64_t spile_string_length(const struct spile_context *c,
					 const struct spile_string *string)
{
	return string->length;
}

/* What the translator reads $variables with. It knows which probes have registers, and which words.
 */
SPILE_INLINE int64_t spile_register(const struct spile_context *c, int64_t number)
{
	return (int64_t)*spile_register_in(c->registers, number);
}

SPILE_INLINE int64_t spile_set_register(const struct spile_context *c, int64_t number,
					int64_t value)
{
	return (int64_t)(*spile_register_in(c->registers, number) = (uint64_t)value);
}

SPILE_INLINE int64_t spile_event_word(const struct spile_context *c, int64_t index)
{
	return ((const int64_t *)c->event)[index];
}

SPILE_INLINE int64_t spile_set_event_word(const struct spile_context *c, int64_t index,
					  int64_t value)
{
	return ((int64_t *)c->event)[index] = value;
}

SPILE_INLINE int64_t spile_kernel_address(const struct spile_context *c, int64_t offset)
{
	return (int64_t)spile_kernel_anchor + offset;
}

/* core/modules.c, data/mappings.c and data/entry_registers.c */
int64_t spile_module_address(struct spile_context *c, int64_t anchor, int64_t offset);
int64_t spile_file_address(struct spile_context *c, int64_t number, int64_t offset);
void spile_keep_entry_registers(struct spile_context *c, int64_t frame);
int64_t spile_entry_register(struct spile_context *c, int64_t frame, int64_t number);

/* arch/x86_64/registers.c */
int64_t spile_has_registers(struct spile_context *c);
int64_t spile_in_user_mode(struct spile_context *c);
int64_t spile_numbered_register(struct spile_context *c, int64_t number, int64_t of_user);
int64_t spile_named_register(struct spile_context *c, const struct spile_string *name,
			     int64_t is_signed);
int64_t spile_numbered_argument(struct spile_context *c, int64_t number);
void spile_set_numbered_argument(struct spile_context *c, int64_t number, int64_t value);
int64_t spile_returned_value(struct spile_context *c);
int64_t spile_thread_pointer(struct spile_context *c);

/* guru/store.c. A bit field is written with the rest of its `size` bytes. */
int64_t spile_write_bits(struct spile_context *c, int64_t address, int64_t value, int64_t size,
			 int64_t mask, int64_t user);
void spile_write_string(struct spile_context *c, int64_t address, const struct spile_string *text,
			int64_t most, int64_t user);

/* probes/procfs.c */
void spile_procfs_value(struct spile_context *c, struct spile_string *result);
void spile_procfs_set_value(struct spile_context *c, const struct spile_string *text,
			    int64_t appends);

/* core/names.c */
void spile_point_name(struct spile_context *c, struct spile_string *result);
void spile_written_name(struct spile_context *c, struct spile_string *result);
void spile_function_name(struct spile_context *c, struct spile_string *result);
void spile_module_name(struct spile_context *c, struct spile_string *result);

/* core/session.c */
void spile_exit(struct spile_context *c);
void spile_abort(struct spile_context *c);
void spile_keep_partial_results(struct spile_context *c);
int64_t spile_results_are_partial(struct spile_context *c);
int64_t spile_target(struct spile_context *c);
int64_t spile_tracer_pid(struct spile_context *c);
int64_t spile_zone_offset(struct spile_context *c);
void spile_zone_name(struct spile_context *c, struct spile_string *result);

/* core/handler.c */
void spile_allow_summary(struct spile_context *c);

/* core/timing.c */
void spile_allow_task_overhead(struct spile_context *c);

/* probes/perf.c */
void spile_set_profile_rate(struct spile_context *c, int64_t rate);

/* core/gate.c */
void spile_trigger_by_probe(struct spile_context *c, int64_t side);

/* probes/watch.c */
int64_t spile_descends_from_target(struct spile_context *c, int64_t pid);

/* data/long_text.c */
void spile_print_command_line(struct spile_context *c);
void spile_print_user_path(struct spile_context *c, int64_t address);

/* core/error.c */
void spile_raise(struct spile_context *c, const struct spile_string *message);

/* core/machine.c */
int64_t spile_cpu(struct spile_context *c);
int64_t spile_online_cpus(struct spile_context *c);
int64_t spile_real_time(struct spile_context *c);
int64_t spile_monotonic_time(struct spile_context *c);
int64_t spile_local_clock(struct spile_context *c);
int64_t spile_cycles(struct spile_context *c);
int64_t spile_jiffies(struct spile_context *c);
int64_t spile_jiffies_per_second(struct spile_context *c);
int64_t spile_clock_of_cpu(struct spile_context *c, int64_t cpu);
int64_t spile_random_below(struct spile_context *c, int64_t bound);

/* data/kernel_memory.c */
int64_t spile_kernel_number(struct spile_context *c, int64_t address, int64_t size);
int64_t spile_kernel_number_of_type(struct spile_context *c, int64_t address, int64_t size,
				    const struct spile_string *type);
void spile_kernel_string(struct spile_context *c, struct spile_string *result, int64_t address,
			 int64_t most);

/* data/match.c */
int64_t spile_group_count(struct spile_context *c);
void spile_matched_group(struct spile_context *c, struct spile_string *result, int64_t group);

/* data/text.c */
void spile_substring(struct spile_context *c, struct spile_string *result,
		     const struct spile_string *text, int64_t start, int64_t length);
int64_t spile_byte_at(struct spile_context *c, const struct spile_string *text, int64_t position);
int64_t spile_position_of(struct spile_context *c, const struct spile_string *text,
			  const struct spile_string *wanted);
void spile_replace(struct spile_context *c, struct spile_string *result,
		   const struct spile_string *text, const struct spile_string *wanted,
		   const struct spile_string *replacement);
void spile_next_token(struct spile_context *c, struct spile_string *result,
		      const struct spile_string *text, const struct spile_string *delimiters);
int64_t spile_parse_number(struct spile_context *c, const struct spile_string *text, int64_t base);
void spile_escape(struct spile_context *c, struct spile_string *result,
		  const struct spile_string *text, int64_t most, int64_t quoted);
void spile_printable(struct spile_context *c, struct spile_string *result,
		     const struct spile_string *text);
void spile_csv_field(struct spile_context *c, struct spile_string *result,
		     const struct spile_string *text);
void spile_json_string(struct spile_context *c, struct spile_string *result,
		       const struct spile_string *text);
void spile_prometheus_string(struct spile_context *c, struct spile_string *result,
			     const struct spile_string *text);
void spile_date_text(struct spile_context *c, struct spile_string *result, int64_t seconds);

/* data/user_memory.c */
int64_t spile_user_number(struct spile_context *c, int64_t address, int64_t size);
void spile_user_string(struct spile_context *c, struct spile_string *result, int64_t address,
		       int64_t most);
void spile_user_string_quoted(struct spile_context *c, struct spile_string *result, int64_t address,
			      int64_t most);
void spile_buffer_quoted(struct spile_context *c, struct spile_string *result, int64_t address,
			 int64_t size, int64_t most, int64_t user);

/* syscalls/: for the handlers of the system call provider alone. */
void spile_syscall_name(struct spile_context *c, struct spile_string *result);
int64_t spile_syscall_argument(struct spile_context *c, int64_t index);
int64_t spile_syscall_number(struct spile_context *c);
int64_t spile_syscall_result(struct spile_context *c);
void spile_syscall_argument_text(struct spile_context *c, struct spile_string *result,
				 int64_t index);
void spile_syscall_argument_unquoted(struct spile_context *c, struct spile_string *result,
				     int64_t index);
void spile_syscall_arguments_text(struct spile_context *c, struct spile_string *result);
void spile_syscall_result_text(struct spile_context *c, struct spile_string *result);

/* syscalls/: for any handler. */
int64_t spile_syscall_numbered(struct spile_context *c, const struct spile_string *name);
void spile_syscall_named(struct spile_context *c, struct spile_string *result, int64_t number);
int64_t spile_caller_is_32_bit(struct spile_context *c);
void spile_socket_address_text(struct spile_context *c, struct spile_string *result,
			       int64_t address, int64_t size);

/* symbols/ */
void spile_constant_text(struct spile_context *c, struct spile_string *result,
			 const struct spile_string *set, int64_t value);
void spile_constant_names(struct spile_context *c, struct spile_string *result,
			  const struct spile_string *set, int64_t value, int64_t skipped);
int64_t spile_constant_value(struct spile_context *c, const struct spile_string *set,
			     const struct spile_string *name);
void spile_errno_text(struct spile_context *c, struct spile_string *result, int64_t number);

/* unwind/. Those that give a number fill the handler's stack, and those that are given one use it.
 */
int64_t spile_take_kernel_stack(struct spile_context *c, int64_t most, int64_t wants_entry);
int64_t spile_take_task_stack(struct spile_context *c, int64_t id);
int64_t spile_take_kernel_address(struct spile_context *c, int64_t address);
int64_t spile_parse_kernel_stack(struct spile_context *c, const struct spile_string *text);
int64_t spile_add_user_stack(struct spile_context *c, int64_t filled, int64_t most);
int64_t spile_take_user_stack_from(struct spile_context *c, int64_t address, int64_t stack_pointer,
				   int64_t frame_pointer);
int64_t spile_take_user_address(struct spile_context *c, int64_t address);
int64_t spile_parse_user_stack(struct spile_context *c, const struct spile_string *text);
int64_t spile_load_frames(struct spile_context *c, int64_t id);

void spile_print_frames(struct spile_context *c, int64_t filled, int64_t style);
void spile_frames_as_text(struct spile_context *c, struct spile_string *result, int64_t filled,
			  int64_t style);
void spile_frame_addresses(struct spile_context *c, struct spile_string *result, int64_t filled,
			   int64_t ends_with_space);
int64_t spile_frame_address(struct spile_context *c, int64_t filled, int64_t level);
int64_t spile_add_python_stack(struct spile_context *c, int64_t filled, int64_t with_native);
int64_t spile_keep_one_frame(struct spile_context *c, int64_t filled, int64_t level);
int64_t spile_python_version(struct spile_context *c);
int64_t spile_python_thread_id(struct spile_context *c);
int64_t spile_python_gil_holder(struct spile_context *c);
int64_t spile_python_is_in_gil(struct spile_context *c, int64_t address, int64_t only_if_given_up);
int64_t spile_keep_frames(struct spile_context *c, int64_t filled);

void spile_profile_event(struct spile_context *c, int64_t event, const struct spile_string *name,
			 const struct spile_string *process, const struct spile_string *note,
			 int64_t first, int64_t second, int64_t stack_id, int64_t other_id);

int64_t spile_user_address(struct spile_context *c);

/* core/stack_room.c */
int64_t spile_kernel_stack_size(struct spile_context *c);
int64_t spile_kernel_stack_unused(struct spile_context *c);

/* library/floats.c */
int64_t spile_fp_add(struct spile_context *c, int64_t a, int64_t b);
int64_t spile_fp_multiply(struct spile_context *c, int64_t a, int64_t b);
int64_t spile_fp_divide(struct spile_context *c, int64_t a, int64_t b);
int64_t spile_fp_remainder(struct spile_context *c, int64_t a, int64_t b);
int64_t spile_fp_root(struct spile_context *c, int64_t a);
int64_t spile_fp_from_integer(struct spile_context *c, int64_t value);
int64_t spile_fp_from_single(struct spile_context *c, int64_t bits);
int64_t spile_fp_to_integer(struct spile_context *c, int64_t bits, int64_t rounding);
int64_t spile_fp_from_text(struct spile_context *c, const struct spile_string *text);
void spile_fp_to_text(struct spile_context *c, struct spile_string *result, int64_t bits,
		      int64_t decimals);

/* library/tasks.c */
int64_t spile_task_with_id(struct spile_context *c, int64_t id);
void spile_command_words(struct spile_context *c, struct spile_string *result, int64_t first,
			 int64_t last, const struct spile_string *between);
void spile_environment_value(struct spile_context *c, struct spile_string *result,
			     const struct spile_string *name);
int64_t spile_count_bits(struct spile_context *c, int64_t address, int64_t bits);
int64_t spile_load_average(struct spile_context *c, int64_t index);
int64_t spile_node_of(struct spile_context *c, int64_t address);

/* library/wide_text.c */
void spile_wide_string(struct spile_context *c, struct spile_string *result, int64_t address,
		       int64_t size, int64_t in_user);

/* guru/actions.c */
void spile_delay_microseconds(struct spile_context *c, int64_t count);
void spile_delay_milliseconds(struct spile_context *c, int64_t count);
void spile_signal_self(struct spile_context *c, int64_t signal);
void spile_log_to_kernel(struct spile_context *c, int64_t level, const struct spile_string *text);
void spile_log_stack(struct spile_context *c);
void spile_panic(struct spile_context *c, const struct spile_string *text);
void spile_log_to_ftrace(struct spile_context *c, const struct spile_string *text);

/* The address is that of the 16 bytes of a task's name, in a task that cannot go away. */
SPILE_INLINE void spile_name_of_live_task(struct spile_context *c, struct spile_string *result,
					  int64_t address)
{
	const volatile spile_word *name = (const volatile spile_word *)address;
	uint64_t word = name[0];

	if (spile_unlikely(c->string_room < 2 * sizeof(word))) {
		spile_kernel_string(c, result, address, 2 * sizeof(word) - 1);
		return;
	}
	__builtin_memcpy(result->text, &word, sizeof(word));
	if (spile_nuls_in(word)) {
		result->length = (uint32_t)__builtin_ctzll(spile_nuls_in(word)) / 8;
		return;
	}
	word = name[1] << 8 >> 8;
	__builtin_memcpy(result->text + sizeof(word), &word, sizeof(word));
	result->length = sizeof(word) + (uint32_t)__builtin_ctzll(spile_nuls_in(word)) / 8;
}
