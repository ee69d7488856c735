// SPDX-License-Identifier: GPL-2.0-or-later
#include "translator/kbuild/keys.h"

#include "lib/base/cache.h"
#include "lib/base/failure.h"
#include "lib/base/files.h"
#include "lib/base/spawn.h"
#include "lib/kernel/running.h"
#include "translator/kbuild/signing.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define OWN_FOLDER "/var/lib/spile"
#define OWN_KEY OWN_FOLDER "/mok.key"
#define OWN_CERTIFICATE OWN_FOLDER "/mok.der"
#define DRAFT ".new"

enum {
	CACHED_VERDICTS = 8
};

static const struct signing_key known_keys[] = {
	{ OWN_KEY, OWN_CERTIFICATE, "Spile's" },
	{ "/var/lib/dkms/mok.key", "/var/lib/dkms/mok.pub", "DKMS's" },
	{ "/var/lib/shim-signed/mok/MOK.priv", "/var/lib/shim-signed/mok/MOK.der", "Ubuntu's" },
	{ "/etc/pki/akmods/private/private_key.priv", "/etc/pki/akmods/certs/public_key.der",
	  "akmods'" },
};

static bool exists(const struct signing_key *key)
{
	return !access(key->key, F_OK) && !access(key->certificate, F_OK);
}

/*
 * Each trial leaves a line in the kernel's log, so a key that passed is remembered for this boot.
 */
static char *verdict_path(const struct signing_key *key)
{
	g_autofree char *boot = file_read_trimmed("/proc/sys/kernel/random/boot_id");
	struct digest *digest = digest_create();

	digest_add_string(digest, boot ?: "");
	digest_add_file(digest, key->certificate);

	g_autofree char *name = digest_finish(digest);

	return cache_path("enrolled", name, NULL);
}

static bool has_passed(const struct signing_key *key)
{
	g_autofree char *path = exists(key) ? verdict_path(key) : NULL;

	return path && cache_has(path);
}

/*
 * Which keyrings count for modules differs among distributions, so the kernel itself is asked to
 * load a signed text. It checks a signature before anything else, so it answers ENOEXEC ("not a
 * module") only if it trusts the key. `error` is set only if the key cannot sign.
 */
static bool passes_trial(struct release *running, const struct signing_key *key, GError **error)
{
	static const char text[] = "Spile asks whether the kernel trusts the key that signed this.";
	g_autoptr(GBytes) plain = g_bytes_new_static(text, sizeof(text));
	g_autoptr(GBytes) trial = module_sign(plain, running, key->key, key->certificate, error);

	if (!trial ||
	    !syscall(SYS_init_module, g_bytes_get_data(trial, NULL), g_bytes_get_size(trial), "") ||
	    errno != ENOEXEC)
		return false;

	g_autofree char *path = verdict_path(key);

	if (path)
		cache_store(path, plain, CACHED_VERDICTS, NULL);
	return true;
}

bool keys_find_enrolled(struct release *running, struct signing_key *found, GError **error)
{
	const struct signing_key *const end = known_keys + G_N_ELEMENTS(known_keys);
	const struct signing_key *unenrolled = NULL;
	g_autoptr(GError) unusable = NULL;

	for (const struct signing_key *key = known_keys; key < end; key++) {
		*found = *key;
		if (has_passed(key))
			return true;
	}
	for (const struct signing_key *key = known_keys; key < end; key++) {
		g_autoptr(GError) cause = NULL;

		*found = *key;
		if (!exists(key))
			continue;
		if (passes_trial(running, key, &cause))
			return true;
		if (!cause)
			unenrolled = unenrolled ?: key;
		else if (!unusable)
			unusable = g_steal_pointer(&cause);
	}
	*found = (struct signing_key){ 0 };
	if (unenrolled)
		return fail(
			error,
			"%s, and %s key is not enrolled: run 'mokutil --import %s' and reboot" RUNNING_OR_GUEST,
			running_kernel_signature_rule(), unenrolled->owner,
			unenrolled->certificate);
	if (unusable)
		return fail(
			error,
			"%s: run 'spile --make-key', or set KBUILD_SIGN_PIN if this key has a password: %s",
			running_kernel_signature_rule(), unusable->message);
	return fail(
		error,
		"%s: run 'spile --make-key', or use --sign KEY CERT with an enrolled key" RUNNING_OR_GUEST,
		running_kernel_signature_rule());
}

/*
 * The OID in extendedKeyUsage marks the key as for modules only, so shim boots nothing that it
 * signed.
 */
static bool generate(GError **error)
{
	/* clang-format off */
	const char *const argv[] = {
		"openssl", "req", "-new", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "36500",
		"-config", "/dev/null", "-subj", "/CN=Spile module signing key",
		"-addext", "basicConstraints=critical,CA:FALSE",
		"-addext", "keyUsage=digitalSignature",
		"-addext", "extendedKeyUsage=codeSigning,1.3.6.1.4.1.2312.16.1.2",
		"-addext", "subjectKeyIdentifier=hash",
		"-keyout", (OWN_KEY DRAFT), "-outform", "DER", "-out", (OWN_CERTIFICATE DRAFT), NULL
	};
	/* clang-format on */
	g_autofree char *program = g_find_program_in_path(argv[0]);
	g_autoptr(GString) output = g_string_new(NULL);

	if (!program)
		return fail(error, "--make-key needs openssl: install it");
	umask(077);
	if (g_mkdir_with_parents(OWN_FOLDER, 0700))
		return fail_errno(error, "cannot make the folder " OWN_FOLDER);
	if (!spawn_and_wait(&(struct spawn){ .argv = argv }, output, NULL))
		return fail(error, "openssl cannot make the key:\n%s", g_strchomp(output->str));
	/* The key comes last, so that one in its place always has its certificate. */
	return !(rename(OWN_CERTIFICATE DRAFT, OWN_CERTIFICATE) ||
		 rename(OWN_KEY DRAFT, OWN_KEY)) ||
	       fail_errno(error, "cannot write " OWN_KEY);
}

bool keys_make_own(GError **error)
{
	if (geteuid())
		return fail(error, "--make-key needs root: run it with sudo");

	const bool existed = !access(OWN_KEY, F_OK);

	if (existed && access(OWN_CERTIFICATE, F_OK))
		return fail(error, OWN_KEY " has lost its certificate, " OWN_CERTIFICATE
					   ": put that back, or delete the key to make a new one");
	if (!existed && !generate(error))
		return false;
	printf("%s the key " OWN_KEY ", which only root can read. To enrol it, run\n"
	       "\n"
	       "    sudo mokutil --import " OWN_CERTIFICATE "\n"
	       "\n"
	       "and choose a password. Then reboot, choose \"Enroll MOK\", and give that password.\n",
	       existed ? "There already is" : "Made");
	return true;
}
