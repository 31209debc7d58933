/* A tracepoint's format, a zero byte, and a sample's raw bytes: the labels must be sound, and the
 * same whether or not they are made the fast way. */
#include "cmd/pd-decode/samples/field_labels.h"

#include "tests/support/fake_tracing.h"

#define RAW_MOST UINT16_MAX

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const size_t text_size = size ? strnlen((const char *)data, size) : 0;
	if (text_size + 1 >= size || size - text_size > RAW_MOST)
		return 0;
	AUTO_FAKE fake = { .big_endian = size & 1 };
	fake_format(&fake, .system = "s", .whole = (const char *)data,
		    .long_size = size & 2 ? 4 : 8);
	fake_strings(&fake, (const char *)data);

	struct recording recording = { 0 };
	vec_at(&recording.events.list, 0)->attr.config = 1;
	const struct buffer *tracing = &fake.features[FAKE_TRACING];
	tracepoints_read(&recording.features.tracepoints, &recording.events,
			 cursor_over(tracing->bytes, tracing->size));
	AUTO(dictionary) *dict = dictionary_new();
	struct field_labels labels = { .recording = &recording, .dict = dict };
	struct traced_event *event = field_labels_event(&labels, 0, "s:e");
	const struct sample_fields fields = { .raw = data + text_size + 1,
					      .raw_size = size - text_size - 1 };
	AUTO_BUFFER fast = { 0 };
	AUTO_BUFFER general = { 0 };
	field_labels_add(&labels, event, &fields, &fast);
	event->fixed_size = UINT32_MAX;
	field_labels_add(&labels, event, &fields, &general);
	const bool is_same = fast.size == general.size &&
			     !memcmp(buffer_text(&fast), buffer_text(&general), fast.size);
	if (!labels_are_sound(labels_in(&fast)) || !(is_same || recording.damage.faults))
		abort();

	field_labels_release(&labels);
	tracepoints_release(&recording.features.tracepoints);
	events_release(&recording.events);
	damage_release(&recording.damage);
	return 0;
}
