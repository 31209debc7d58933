#include "cmd/pd-decode/samples/memory_labels.h"

#include "cmd/pd-decode/samples/data_request.h"
#include "cmd/pd-decode/samples/data_source.h"
#include "cmd/pd-decode/samples/registers.h"

/* The recorded map of the kernel stops short of its variables, but they lie within this. */
#define LARGEST_KERNEL ((uint64_t)256 << 20)

void memory_labels_review(struct memory_labels *labels)
{
	const struct recording *recording = labels->recording;
	labels->events_seen = recording->events.list.count;
	labels->data_requested = data_was_requested(recording);
	labels->has_tagged_addresses = recording->features.arch &&
				       arch_from_name(recording->features.arch) == ARCH_AARCH64;
}

uint64_t memory_labels_fields(struct memory_labels *labels, uint64_t sample_type)
{
	uint64_t fields =
		FIELD_PHYS_ADDR | FIELD_CGROUP | FIELD_DATA_PAGE_SIZE | FIELD_CODE_PAGE_SIZE;
	/* With --transaction, the weight is the cost of an abort. */
	if (!(sample_type & FIELD_TRANSACTION))
		fields |= FIELD_WEIGHT | FIELD_WEIGHT_STRUCT;
	if (memory_labels_want_data(labels))
		fields |= FIELD_ADDR | FIELD_DATA_SRC;
	return sample_type & fields;
}

void memory_labels_name_cgroup(struct memory_labels *labels, const struct cgroup_record *cgroup)
{
	pairmap_put(&labels->cgroups, cgroup->id, 0,
		    dictionary_add_string(labels->modules->dict, cgroup->path));
}

static struct data_place place_in_kernel(struct memory_labels *labels, uint64_t address)
{
	const struct kernel_place place = kernel_maps_locate(labels->kernel, address);
	const struct module *module = &labels->modules->dict->modules.items[place.module];
	return (struct data_place){
		.module = place.module,
		.in_image = module->kind == MODULE_KERNEL && place.offset < LARGEST_KERNEL,
		.offset = place.offset,
	};
}

/* The sample's mode says nothing here: the kernel reads user memory, and samples skid. */
static struct data_place locate(struct memory_labels *labels, const struct process *process,
				uint64_t address)
{
	/* AArch64 ignores the top byte, and bit 55 tells whose the address is. */
	if (labels->has_tagged_addresses)
		address = (uint64_t)((int64_t)(address << 8) >> 8);
	struct data_place place = { 0 };
	if (process->data)
		place = data_maps_locate(process->data, address);
	if (place.in_image)
		place.module = modules_current(labels->modules, place.module);
	if (!place.module && kernel_maps_claims(labels->kernel, &process->space, address))
		return place_in_kernel(labels, address);
	return place;
}

static void add_place(struct memory_labels *labels, struct data_place place, struct buffer *packed,
		      struct sample *sample)
{
	const char *name = dictionary_module_name(labels->modules->dict, place.module);
	labels_add(packed, (struct label){ LABEL_DATA_DSO, name, false });
	if (!place.in_image)
		return;
	sample->has |= SAMPLE_HAS_DATA_PLACE;
	sample->data_module = place.module;
	sample->data_offset = place.offset;
}

/* An unused slot is right too: the word 0 has no labels. */
static void add_source(struct memory_labels *labels, uint64_t word, struct buffer *packed)
{
	if (unlikely(!labels->sources))
		labels->sources = xcalloc(SOURCE_CACHE_SLOTS, sizeof(*labels->sources));
	struct source_slot *slot = &labels->sources[hash_pair(word, 0) % SOURCE_CACHE_SLOTS];
	if (unlikely(slot->word != word)) {
		slot->word = word;
		slot->labels.size = 0;
		data_source_add_labels(word, &slot->labels);
	}
	buffer_add(packed, slot->labels.bytes, slot->labels.size);
}

/* One that the recording does not name is ":ID", as such a thread is. */
static void add_cgroup(const struct memory_labels *labels, uint64_t id, struct buffer *packed)
{
	const string_id path = pairmap_get(&labels->cgroups, id, 0);
	labels_begin(packed, "cgroup", false);
	if (path) {
		buffer_add_text(packed, dictionary_string(labels->modules->dict, path));
	} else {
		buffer_add_char(packed, ':');
		buffer_add_decimal(packed, id);
	}
	labels_end(packed);
}

/* In all these fields, 0 means that the kernel did not know. */
static void add_numbers(uint64_t type, const struct sample_fields *fields, struct buffer *packed)
{
	if (type & (FIELD_WEIGHT | FIELD_WEIGHT_STRUCT) && fields->weight)
		labels_add_number(packed, "mem_latency", fields->weight);
	if (fields->instruction_latency)
		labels_add_number(packed, "ins_latency", fields->instruction_latency);
	if (fields->physical_address) {
		labels_begin(packed, "phys_addr", true);
		buffer_add_text(packed, "0x");
		buffer_add_hex(packed, fields->physical_address);
		labels_end(packed);
	}
	if (fields->data_page_size)
		labels_add_number(packed, "data_page_size", fields->data_page_size);
	if (fields->code_page_size)
		labels_add_number(packed, "code_page_size", fields->code_page_size);
}

static void add_new_names(struct labels more, struct buffer *packed)
{
	struct label label, other;
	while (labels_next(&more, &label))
		if (!labels_find(labels_in(packed), label.name, &other))
			labels_add(packed, label);
}

void memory_labels_add(struct memory_labels *labels, uint64_t type,
		       const struct sample_fields *fields, const struct process *process,
		       struct buffer *packed, struct sample *sample)
{
	struct buffer *own = packed->size ? &labels->own : packed;
	own->size = 0;
	/* A guest's addresses mean nothing in the host's maps. */
	if (type & FIELD_ADDR && fields->address && fields->mode != MODE_GUEST_KERNEL &&
	    fields->mode != MODE_GUEST_USER)
		add_place(labels, locate(labels, process, fields->address), own, sample);
	if (type & FIELD_DATA_SRC)
		add_source(labels, fields->data_source, own);
	add_numbers(type, fields, own);
	if (fields->cgroup)
		add_cgroup(labels, fields->cgroup, own);
	if (own != packed)
		add_new_names(labels_in(own), packed);
}

void memory_labels_release(struct memory_labels *labels)
{
	for (size_t i = 0; labels->sources && i < SOURCE_CACHE_SLOTS; i++)
		buffer_release(&labels->sources[i].labels);
	free(labels->sources);
	pairmap_release(&labels->cgroups);
	buffer_release(&labels->own);
}
