// SPDX-License-Identifier: GPL-2.0-or-later
#include "runtime/common/eh_frame.h"

/* A pointer encoding is a format, perhaps signed, and what the value is relative to. */
enum {
	DW_EH_PE_absptr = 0x00,
	DW_EH_PE_uleb128 = 0x01,
	DW_EH_PE_udata2 = 0x02,
	DW_EH_PE_udata4 = 0x03,
	DW_EH_PE_udata8 = 0x04,
	DW_EH_PE_signed = 0x08,
	DW_EH_PE_pcrel = 0x10,
	FORMAT_MASK = 0x07,
};

enum {
	LONGEST_AUGMENTATION = 8
};

static uint64_t read_encoded(struct cursor *cursor, uint8_t encoding)
{
	const uint32_t format = encoding & FORMAT_MASK;
	const bool is_signed = encoding & DW_EH_PE_signed;

	cursor->failed |= format > DW_EH_PE_udata8;
	if (format == DW_EH_PE_uleb128)
		return cursor_leb128(cursor, is_signed);
	return cursor_number(cursor,
			     format == DW_EH_PE_udata2 ? 2 :
			     format == DW_EH_PE_udata4 ? 4 :
							 8,
			     is_signed);
}

/* Returns a cursor on the bytes of a CIE or an FDE that follow its length. */
static struct cursor open_entry(const struct eh_frame *section, uint32_t offset)
{
	struct cursor cursor = { section->bytes, offset, section->size, false };
	const uint64_t length = cursor_unsigned(&cursor, 4);

	return cursor_take(&cursor, length);
}

/* Each letter of the augmentation string after the 'z' says what comes next in the data. */
static void read_augmentation_data(struct cie *cie, struct cursor *entry, struct cursor letters)
{
	struct cursor data = cursor_take(entry, cursor_leb128(entry, false));

	for (uint8_t letter; (letter = cursor_byte(&letters));) {
		if (letter == 'R')
			cie->address_encoding = cursor_byte(&data);
		else if (letter == 'P') /* the personality routine */
			read_encoded(&data, cursor_byte(&data));
		else if (letter == 'L') /* the encoding of the FDEs' language-specific data */
			cursor_byte(&data);
		else if (letter == 'S')
			cie->is_signal_frame = true;
		else
			data.failed = true;
	}
	entry->failed |= data.failed;
}

static bool read_cie(const struct eh_frame *section, uint32_t offset, struct cie *cie)
{
	struct cursor entry = open_entry(section, offset);
	const uint64_t id = cursor_unsigned(&entry, 4);
	const uint8_t version = cursor_byte(&entry);
	struct cursor letters = entry;

	*cie = (struct cie){ .address_encoding = DW_EH_PE_absptr };
	while (cursor_byte(&entry) && !entry.failed)
		entry.failed = entry.at - letters.at > LONGEST_AUGMENTATION;
	cie->code_alignment_factor = cursor_leb128(&entry, false);
	cie->data_alignment_factor = cursor_leb128(&entry, true);
	cie->return_address_register = cursor_leb128(&entry, false);

	const uint8_t first = cursor_byte(&letters);

	cie->has_augmentation_data = first == 'z';
	entry.failed |= id || (version != 1 && version != 3) || (first && first != 'z');
	if (cie->has_augmentation_data && !entry.failed)
		read_augmentation_data(cie, &entry, letters);
	cie->initial_instructions = entry;
	return !entry.failed;
}

bool spile_read_fde(const struct eh_frame *section, uint32_t offset, struct fde *fde)
{
	struct cursor entry = open_entry(section, offset);
	const uint32_t pointer_at = entry.at;
	/* The CIE pointer counts back from its own place. In a CIE this field is 0. */
	const uint32_t cie_pointer = (uint32_t)cursor_unsigned(&entry, 4);

	if (!cie_pointer || !read_cie(section, pointer_at - cie_pointer, &fde->cie))
		return false;
	fde->initial_location = fde->cie.address_encoding & DW_EH_PE_pcrel ? entry.at : 0;
	fde->initial_location += read_encoded(&entry, fde->cie.address_encoding);
	fde->address_range = read_encoded(&entry, fde->cie.address_encoding);
	if (entry.failed)
		return false;
	if (fde->cie.has_augmentation_data)
		cursor_take(&entry, cursor_leb128(&entry, false));
	fde->instructions = entry;
	return true;
}

bool spile_next_fde(const struct eh_frame *section, uint64_t section_address,
		    uint32_t return_column, uint32_t *at, uint32_t *fde_offset, uint64_t *address)
{
	for (struct cursor entry = open_entry(section, *at); entry.at < entry.end;
	     entry = open_entry(section, *at)) {
		struct fde fde;

		*fde_offset = *at;
		*at = entry.end;
		if (spile_read_fde(section, *fde_offset, &fde) && fde.address_range &&
		    fde.cie.return_address_register == return_column) {
			*address =
				fde.initial_location +
				(fde.cie.address_encoding & DW_EH_PE_pcrel ? section_address : 0);
			return true;
		}
	}
	return false;
}
