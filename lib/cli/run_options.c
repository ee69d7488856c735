// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/cli/run_options.h"

#include "lib/base/failure.h"
#include "lib/base/numbers.h"
#include "lib/base/suggest.h"
#include "lib/cli/result_paths.h"

#include <inttypes.h>
#include <string.h>

enum {
	LONGEST_RUN_SECONDS = 1000000000,
	LARGEST_RING_MEGABYTES = 1024,
	USUAL_KEPT_MEGABYTES = 256,
	MOST_KEPT_MEGABYTES = 1 << 20,
	LARGEST_PID = 1 << 22
};

const char run_options_help[] =
	"  -c COMMAND          run COMMAND once the probes are armed, and stop when it ends\n"
	"  --exec COMMAND ...  the same, taking the rest of the line as the command\n"
	"  -x PID              set target() to PID; a command is then only the load\n"
	"  --cgroup PATH       trace only that cgroup; a command is then only the load\n"
	"  --container NAME    the same, for a running container's name or id\n"
	"  -T SECONDS          stop SECONDS after the start\n"
	"  --start-on=TRIGGER  record nothing until then: now, never, key:enter:2, exec:NAME,\n"
	"                      exit:NAME, open:PATH, mark:NAME, idle:2s, after:10s, signal\n"
	"                      or probe:POINT\n"
	"  --stop-on=TRIGGER   end the run then\n"
	"  -F                  go on in the background, past a logout; needs -o\n"
	"  -o FILE             write the script's output to FILE\n"
	"  -S MEGABYTES[,N]    go on to a new -o file at that size, and keep the last N\n"
	"  --report FILE       write the profiles to FILE.folded, .svg, .pb.gz, .trace.json or .html\n"
	"  --record FILE       save the run in a capture, which 'spile-run --from FILE' replays\n"
	"  --keep-last TIME[,MEGABYTES]\n"
	"                      record only the last TIME, in memory (default: at most 256 MB), and\n"
	"                      write the capture at the end and at each SIGURG\n"
	"  -G NAME=VALUE       set a global variable\n"
	"  -s MEGABYTES        size of each CPU's output buffer\n"
	"  --vm[=RELEASE]      run in a QEMU guest instead of the running kernel\n"
	"  --vm-timeout=SECS   end the guest after SECS (default: an hour, plus -T)\n"
	"  -w                  hide warnings\n"
	"  -v                  say what is being done; repeat for more\n"
	"  -V, --version       show the version\n"
	"  -h, --help          show this help\n";

/* The "-" keeps operands in order, so that options may follow them. */
static const char shared_short_options[] = "-:c:x:T:o:S:G:s:FwvVh";

static const struct option shared_long_options[] = {
	{ "exec", required_argument, NULL, RUN_OPTION_EXEC },
	{ "vm", optional_argument, NULL, RUN_OPTION_VM },
	{ "vm-timeout", required_argument, NULL, RUN_OPTION_VM_TIMEOUT },
	{ "start-on", required_argument, NULL, RUN_OPTION_START },
	{ "stop-on", required_argument, NULL, RUN_OPTION_STOP },
	{ "report", required_argument, NULL, RUN_OPTION_REPORT },
	{ "record", required_argument, NULL, RUN_OPTION_RECORD },
	{ "keep-last", required_argument, NULL, RUN_OPTION_KEEP_LAST },
	{ "cgroup", required_argument, NULL, RUN_OPTION_CGROUP },
	{ "container", required_argument, NULL, RUN_OPTION_CONTAINER },
	{ "version", no_argument, NULL, 'V' },
	{ "help", no_argument, NULL, 'h' },
};

const char *const report_endings[REPORT_FORMATS] = { ".folded", ".svg", ".pb.gz", ".trace.json",
						     ".html" };

enum report_format report_format_of(const char *path)
{
	enum report_format format = 0;

	while (format < REPORT_FORMATS && !g_str_has_suffix(path, report_endings[format]))
		format++;
	return format;
}

static bool set_once(const char **slot, const char *name, const char *value, GError **error)
{
	if (*slot)
		return fail(error, "%s may be given only once", name);
	if (!*value)
		return fail(error, "%s needs a value that is not empty", name);
	*slot = value;
	return true;
}

static bool set_rotation(struct run_options *options, const char *value, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(value, ",", 2);

	options->file_count = 0;
	return number_parse_option("-S", parts[0] ?: "", 1, INT32_MAX, &options->file_megabytes,
				   error) &&
	       (!parts[1] ||
		number_parse_option("-S", parts[1], 1, INT32_MAX, &options->file_count, error));
}

static bool parse_megabytes(const char *text, int64_t *megabytes, GError **error)
{
	static const struct {
		const char *name;
		uint64_t megabytes;
	} units[] = { { "", 1 }, { "M", 1 }, { "MB", 1 }, { "G", 1024 }, { "GB", 1024 } };
	const char *unit = text + strspn(text, G_CSET_DIGITS);
	const uint64_t count = g_ascii_strtoull(text, NULL, 10);

	for (size_t i = 0; unit != text && count && i < G_N_ELEMENTS(units); i++) {
		if (!g_ascii_strcasecmp(unit, units[i].name) &&
		    count <= MOST_KEPT_MEGABYTES / units[i].megabytes) {
			*megabytes = (int64_t)(count * units[i].megabytes);
			return true;
		}
	}
	return fail(error, "'%s' is not a size from 1M to %dG, such as 64M", text,
		    MOST_KEPT_MEGABYTES / 1024);
}

static bool set_keep_last(struct run_options *options, const char *value, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(value, ",", 2);

	if (!set_once(&options->keep_last, "--keep-last", value, error))
		return false;
	options->kept_megabytes = USUAL_KEPT_MEGABYTES;
	if (trigger_parse_duration(parts[0], &options->kept_microseconds, error) &&
	    (!parts[1] || parse_megabytes(parts[1], &options->kept_megabytes, error)))
		return true;
	g_prefix_error(error, "--keep-last: ");
	return false;
}

static bool set_trigger(struct run_options *options, enum spile_trigger_side side,
			const char *value, GError **error)
{
	struct trigger trigger;

	if (options->triggers[side])
		return fail(error, "%s may be given only once", trigger_options[side]);
	options->triggers[side] = value;
	if (trigger_parse(value, &trigger, error))
		return true;
	g_prefix_error(error, "%s: ", trigger_options[side]);
	return false;
}

static size_t name_length(const struct foreign_option *option)
{
	return strcspn(option->name, ":");
}

static void add_foreign_options(const struct foreign_option *options, GString *short_options,
				GArray *long_options, GStringChunk *names)
{
	for (int i = 0; options[i].name; i++) {
		const size_t length = name_length(&options[i]);
		const struct option option = {
			g_string_chunk_insert_len(names, options[i].name, (gssize)length),
			(int)(strlen(options[i].name) - length), NULL, RUN_OPTION_FIRST_FOREIGN + i
		};

		if (length == 1)
			g_string_append(short_options, options[i].name);
		else
			g_array_append_val(long_options, option);
	}
}

static const struct foreign_option *find_foreign(const struct foreign_option *options, int code)
{
	for (int i = 0; options[i].name; i++)
		if (code == (name_length(&options[i]) == 1 ? options[i].name[0] :
							     RUN_OPTION_FIRST_FOREIGN + i))
			return &options[i];
	return NULL;
}

static bool take_foreign(const struct foreign_option *option, const char *value,
			 GPtrArray *warnings, GError **error)
{
	const int length = (int)name_length(option);

	if (option->warning)
		g_ptr_array_add(warnings,
				g_strdup_printf("SystemTap's option %s%.*s is ignored: %s",
						length == 1 ? "-" : "--", length, option->name,
						option->warning));
	if (!option->refusal || (option->is_harmless && option->is_harmless(value)) ||
	    (option->harmless_value &&
	     !strcmp(value ?: option->harmless_value, option->harmless_value)))
		return true;
	return fail(error, "SystemTap's option %s%.*s is not supported: %s",
		    length == 1 ? "-" : "--", length, option->name, option->refusal);
}

static bool take_option(struct run_options *options, const struct option_set *own, int code,
			const char *value, GError **error)
{
	switch (code) {
	case 'c':
		return set_once(&options->command_line, "-c", value, error);
	case 'o':
		return set_once(&options->output_path, "-o", value, error);
	case 'S':
		return set_rotation(options, value, error);
	case 'x':
		return number_parse_option("-x", value, 1, LARGEST_PID, &options->target_pid,
					   error);
	case 'T':
		return number_parse_option("-T", value, 1, LONGEST_RUN_SECONDS,
					   &options->timeout_seconds, error);
	case 's':
		return number_parse_option("-s", value, 1, LARGEST_RING_MEGABYTES,
					   &options->ring_megabytes, error);
	case 'G':
		if (!strchr(value, '=') || value[0] == '=')
			return fail(error, "-G needs NAME=VALUE, not '%s'", value);
		g_ptr_array_add(options->settings, (char *)value);
		return true;
	case RUN_OPTION_START:
	case RUN_OPTION_STOP:
		return set_trigger(options, code == RUN_OPTION_START ? SPILE_START : SPILE_STOP,
				   value, error);
	case RUN_OPTION_REPORT:
		g_ptr_array_add(options->reports, (char *)value);
		return report_format_of(value) != REPORT_FORMATS ||
		       fail(error,
			    "--report goes by the file's ending, and '%s' has none of .folded, .svg, .pb.gz, .trace.json and .html",
			    value);
	case RUN_OPTION_RECORD:
		return set_once(&options->record_path, "--record", value, error);
	case RUN_OPTION_KEEP_LAST:
		return set_keep_last(options, value, error);
	case RUN_OPTION_CGROUP:
		return set_once(&options->cgroup, "--cgroup", value, error);
	case RUN_OPTION_CONTAINER:
		return set_once(&options->container, "--container", value, error);
	case 'F':
		options->in_background = true;
		return true;
	case 'v':
		options->verbosity++;
		return true;
	case 'w':
		options->hide_warnings = true;
		return true;
	case RUN_OPTION_VM:
		options->in_guest = true;
		options->guest_release = value && *value ? value : NULL;
		return true;
	case RUN_OPTION_VM_TIMEOUT:
		return number_parse_option("--vm-timeout", value, 1, LONGEST_RUN_SECONDS,
					   &options->guest_seconds, error);
	default:
		return own->take(code, value, own->data, error);
	}
}

static bool refuse_unknown(const char *word, const struct option *long_options, GError **error)
{
	if (!g_str_has_prefix(word, "--"))
		return fail(error, "unknown option '-%c'; see '%s --help'", optopt,
			    g_get_prgname());

	g_autofree char *name = g_strndup(word + 2, strcspn(word + 2, "="));
	struct suggestion suggestion = { .wanted = name };

	for (const struct option *option = long_options; option->name; option++) {
		if (!strcmp(option->name, name))
			return fail(error, "--%s takes no value", name);
		suggestion_offer(&suggestion, option->name);
	}
	if (suggestion.count)
		return fail(error, "unknown option '--%s'; did you mean '--%s'?", name,
			    suggestion.nearest[0]);
	return fail(error, "unknown option '--%s'; see '%s --help'", name, g_get_prgname());
}

static bool check_combination(const struct run_options *options, GError **error)
{
	if (options->command_line && options->command_argv)
		return fail(error, "-c and --exec each give the command: give only one");
	if (options->cgroup && options->container)
		return fail(error, "--cgroup and --container each narrow the run: give only one");
	if (options->file_megabytes && !options->output_path)
		return fail(error, "-S needs -o");
	if (options->in_background && !options->output_path)
		return fail(error, "-F needs -o, since the output must outlive the terminal");
	if (options->in_background && options->in_guest)
		return fail(error, "-F cannot go with --vm: use it inside the guest");
	if (options->guest_seconds && !options->in_guest)
		return fail(error, "--vm-timeout needs --vm");
	if (options->keep_last && !options->record_path)
		return fail(error, "--keep-last needs --record, to name the file");
	return result_paths_check(options, NULL, error);
}

static GArray *join_long_options(const struct option_set *own)
{
	GArray *all = g_array_new(TRUE, TRUE, sizeof(struct option));

	g_array_append_vals(all, shared_long_options, G_N_ELEMENTS(shared_long_options));
	for (const struct option *option = own->long_options; option->name; option++)
		g_array_append_vals(all, option, 1);
	return all;
}

void run_options_complete(const struct option_set *own, const char *usage,
			  void (*offer)(struct completion *completion), const char *line)
{
	g_autofree char *short_options =
		g_strconcat(shared_short_options, own->short_options, NULL);
	g_autofree char *help = g_strconcat(usage, run_options_help, NULL);
	g_autoptr(GArray) all = join_long_options(own);
	const struct completer completer = { short_options, &g_array_index(all, struct option, 0),
					     help, RUN_OPTION_EXEC, offer };

	completion_answer(&completer, line);
}

static bool read_words(struct run_options *options, const struct option_set *own, int argc,
		       char **argv, GPtrArray *warnings, GError **error)
{
	g_autoptr(GString) short_options =
		g_string_append(g_string_new(shared_short_options), own->short_options);
	g_autoptr(GStringChunk) names = g_string_chunk_new(0);
	g_autoptr(GArray) all = join_long_options(own);

	add_foreign_options(own->foreign_options, short_options, all, names);

	const struct option *long_options = &g_array_index(all, struct option, 0);

	for (;;) {
		const int word = optind;
		int index = -1;
		const int code = getopt_long(argc, argv, short_options->str, long_options, &index);
		const struct foreign_option *foreign = find_foreign(own->foreign_options, code);

		if (code == -1)
			break;
		if (code == '?')
			return refuse_unknown(argv[word], long_options, error);
		if (code == ':')
			return fail(error, "%s needs a value", argv[word]);
		if (!foreign && code != OPTION_OPERAND)
			given_options_add(options->given, code,
					  index < 0 ? NULL : long_options[index].name, optarg);
		if (code == RUN_OPTION_EXEC) {
			options->command_argv = &argv[optind - 1];
			options->command_argv[0] = optarg;
			return true;
		}
		if (foreign ? !take_foreign(foreign, optarg, warnings, error) :
			      !take_option(options, own, code, optarg, error))
			return false;
	}
	for (int i = optind; i < argc; i++)
		if (!own->take(OPTION_OPERAND, argv[i], own->data, error))
			return false;
	return true;
}

char *run_options_describe_narrowing(const struct run_options *options)
{
	return g_strdup_printf("%s '%s'", options->cgroup ? "cgroup" : "container",
			       options->cgroup ?: options->container);
}

void run_options_warn(const struct run_options *options, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	if (!options->hide_warnings)
		notice("warning: %s", message);
}

/* Keeps only each name's last setting, so that spile-run does not repeat spile's warning. */
static void drop_replaced_settings(struct run_options *options)
{
	GPtrArray *settings = options->settings;

	for (guint last = settings->len; last--;) {
		const char *kept = settings->pdata[last];

		for (guint i = last; i--;) {
			const char *earlier = settings->pdata[i];

			if (strncmp(earlier, kept, strcspn(kept, "=") + 1) != 0)
				continue;
			if (strcmp(earlier, kept) != 0)
				run_options_warn(options, "%s is ignored for the later %s", earlier,
						 kept);
			g_ptr_array_remove_index(settings, i);
			last--;
		}
	}
}

bool run_options_parse(struct run_options *options, const struct option_set *own, int argc,
		       char **argv, GError **error)
{
	static const int single_valued[] = { 'x', 'T',		 'S',
					     's', RUN_OPTION_VM, RUN_OPTION_VM_TIMEOUT,
					     0 };
	/* The warnings wait for the whole line, which may end with -w. */
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);

	*options = (struct run_options){
		.settings = g_ptr_array_new(),
		.reports = g_ptr_array_new(),
		.given = g_array_new(FALSE, FALSE, sizeof(struct given_option)),
	};
	if (!read_words(options, own, argc, argv, warnings, error) ||
	    !check_combination(options, error))
		return false;
	for (guint i = 0; i < warnings->len; i++)
		run_options_warn(options, "%s", (const char *)warnings->pdata[i]);
	drop_replaced_settings(options);
	if (!options->hide_warnings)
		given_options_warn_of_repeats(options->given, single_valued);
	if (!options->hide_warnings && own->single_valued)
		given_options_warn_of_repeats(options->given, own->single_valued);
	return true;
}

void run_options_deinit(struct run_options *options)
{
	g_ptr_array_unref(options->settings);
	g_ptr_array_unref(options->reports);
	g_array_unref(options->given);
}

static void add_text(GPtrArray *argv, const char *prefix, const char *value)
{
	if (value)
		g_ptr_array_add(argv, g_strconcat(prefix, value, NULL));
}

static void add_number(GPtrArray *argv, const char *prefix, int64_t value)
{
	if (value)
		g_ptr_array_add(argv, g_strdup_printf("%s%" PRId64, prefix, value));
}

void run_options_to_argv(const struct run_options *options, GPtrArray *argv)
{
	add_text(argv, "-o", options->output_path);
	if (options->file_megabytes)
		g_ptr_array_add(argv,
				g_strdup_printf("-S%" PRId64 ",%" PRId64, options->file_megabytes,
						options->file_count ?: INT32_MAX));
	add_text(argv, "-c", options->command_line);
	add_number(argv, "-x", options->target_pid);
	add_text(argv, "--cgroup=", options->cgroup);
	add_text(argv, "--container=", options->container);
	add_number(argv, "-T", options->timeout_seconds);
	add_text(argv, "--start-on=", options->triggers[SPILE_START]);
	add_text(argv, "--stop-on=", options->triggers[SPILE_STOP]);
	if (options->in_background)
		add_text(argv, "-F", "");
	add_number(argv, "-s", options->ring_megabytes);
	for (guint i = 0; i < options->settings->len; i++)
		add_text(argv, "-G", options->settings->pdata[i]);
	for (guint i = 0; i < options->reports->len; i++)
		add_text(argv, "--report=", options->reports->pdata[i]);
	add_text(argv, "--record=", options->record_path);
	add_text(argv, "--keep-last=", options->keep_last);
	for (int i = 0; i < options->verbosity; i++)
		add_text(argv, "-v", "");
	if (options->hide_warnings)
		add_text(argv, "-w", "");
	if (options->in_guest) {
		add_text(argv, "--vm=", options->guest_release ?: "");
		add_number(argv, "--vm-timeout=", options->guest_seconds);
	}
	if (options->command_argv) {
		add_text(argv, "--exec", "");
		for (char **word = options->command_argv; *word; word++)
			add_text(argv, "", *word);
	}
}
