// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/distribution/distribution.h"

#include "lib/base/files.h"

#include <string.h>

/* In a name, RELEASE stands for the kernel's release, and BASE for its flavour's package. */
struct distribution {
	const char *id; /* as in ID and ID_LIKE of os-release */
	char *(*base_package)(const char *release); /* gives BASE; NULL if no name has it */
	const char *packages[PACKAGE_COUNT];
};

/* Arch Linux has releases such as 6.12.1-arch1-1 and 6.6.63-1-lts. */
static char *arch_base_package(const char *release)
{
	const char *flavour = strrchr(release, '-') ?: "-0";

	return g_strconcat("linux", g_ascii_isalpha(flavour[1]) ? flavour : "", NULL);
}

/* openSUSE has releases such as 6.4.0-150600.23.25-default. */
static char *suse_base_package(const char *release)
{
	return g_strconcat("kernel", strrchr(release, '-') ?: "-default", NULL);
}

static const struct distribution distributions[] = {
	{ "debian",
	  NULL,
	  { "linux-image-RELEASE", "linux-headers-RELEASE", "linux-image-RELEASE-dbg",
	    "its -dbgsym package", "busybox-static" } },
	{ "ubuntu",
	  NULL,
	  { "linux-image-RELEASE", "linux-headers-RELEASE", "linux-image-RELEASE-dbgsym",
	    "its -dbgsym package", "busybox-static" } },
	{ "fedora",
	  NULL,
	  { "kernel-core-RELEASE", "kernel-devel-RELEASE", "kernel-debuginfo-RELEASE",
	    "its -debuginfo package", "busybox" } },
	{ "arch",
	  arch_base_package,
	  { "BASE", "BASE-headers", "BASE-debug", "its -debug package", "busybox" } },
	{ "suse",
	  suse_base_package,
	  { "BASE", "BASE-devel", "BASE-debuginfo", "its -debuginfo package", "busybox-static" } },
};

static const struct distribution unknown = {
	.packages = { "the package of kernel RELEASE", "the headers package of kernel RELEASE",
		      "the debug package of kernel RELEASE", "its debug package",
		      "a static busybox" },
};

/* The words in the value of one setting of os-release. */
static GStrv read_setting(const char *os_release, const char *name)
{
	g_autofree char *start = g_strconcat("\n", name, "=", NULL);
	g_autofree char *text = g_strconcat("\n", os_release, NULL);
	const char *found = strstr(text, start);
	const char *value = found ? found + strlen(start) : "";
	g_autofree char *line = g_strndup(value, strcspn(value, "\n"));

	return g_strsplit_set(line, " \"'", -1);
}

/* A derivative lists in ID_LIKE the distributions that it is like, the nearest first. */
static const struct distribution *identify(void)
{
	static const char *const settings[] = { "ID", "ID_LIKE" };
	g_autofree char *text =
		file_read_trimmed(g_getenv("SPILE_OS_RELEASE") ?: "/etc/os-release");

	for (size_t i = 0; text && i < G_N_ELEMENTS(settings); i++) {
		g_auto(GStrv) ids = read_setting(text, settings[i]);

		for (char **id = ids; *id; id++)
			for (size_t j = 0; j < G_N_ELEMENTS(distributions); j++)
				if (!strcmp(*id, distributions[j].id))
					return &distributions[j];
	}
	return &unknown;
}

char *distribution_package(enum package package, const char *release)
{
	const struct distribution *distribution = identify();
	GString *name = g_string_new(distribution->packages[package]);

	if (release && distribution->base_package) {
		g_autofree char *base = distribution->base_package(release);

		g_string_replace(name, "BASE", base, 1);
	}
	if (release)
		g_string_replace(name, "RELEASE", release, 1);
	return g_string_free(name, FALSE);
}

char *distribution_qemu_package(const struct arch *arch)
{
	const char *id = identify()->id;

	for (const struct distribution_package *package = arch->qemu.packages; package->name;
	     package++)
		if (!g_strcmp0(package->distribution, id))
			return g_strdup(package->name);
	return g_strconcat("QEMU for ", arch->title, NULL);
}
