/* The scheduler's records, for made-up recordings of process 7, which runs /bin/p. */
#ifndef PD_FAKE_SCHEDULE_H
#define PD_FAKE_SCHEDULE_H
#include "tests/support/fake_machine.h"
#include "tests/support/fake_tracing.h"

#define WITH_CHAINS (FAKE_USUAL | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_CPU | PERF_SAMPLE_CALLCHAIN)
#define STATES_SINCE_4_14                                                                          \
	"{ 0x0001, \"S\" }, { 0x0002, \"D\" }, { 0x0004, \"T\" }, { 0x0008, \"t\" }, "             \
	"{ 0x0010, \"X\" }, { 0x0020, \"Z\" }, { 0x0040, \"P\" }, { 0x0080, \"I\" }"

/* The events of add_threads(), and then those of add_sched_events(). */
enum {
	CLOCK,
	CONTEXT_SWITCHES,
	SCHED_SWITCH,
	SCHED_WAKING,
};

/* Threads 7, 8 and 9 are called main, worker and third. */
static inline void add_threads(struct fake *fake)
{
	fake_event(fake, .type = PERF_TYPE_SOFTWARE, .sample_type = WITH_CHAINS);
	fake_event(fake, .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CONTEXT_SWITCHES,
		   .frequency = true, .sample_type = WITH_CHAINS);
	add_machine(fake);
	fake_comm(fake, 0, 7, 7, "main");
	fake_comm(fake, 0, 7, 8, "worker");
	fake_comm(fake, 0, 7, 9, "third");
}

/* The event of perf record --off-cpu, which only its name tells. Follows add_threads(). */
#define BPF_WAITS 2
#define MADE_UP_TIME 0xffffffff00000000

static inline void add_bpf_event(struct fake *fake, uint64_t fields)
{
	fake->events.items[CLOCK].name = "cpu-clock";
	fake->events.items[CONTEXT_SWITCHES].name = "context-switches";
	fake_event(fake, .name = "offcpu-time", .type = PERF_TYPE_SOFTWARE,
		   .config = PERF_COUNT_SW_BPF_OUTPUT,
		   .sample_type = (WITH_CHAINS & ~PERF_SAMPLE_CALLCHAIN) | fields);
}

/* `states` is the table in the format. */
static inline void add_sched_events(struct fake *fake, const char *states)
{
	fake_format(fake, .system = "sched", .name = "sched_switch", .id = 1, .print = states,
		    .fields = FAKE_FIELD("pid_t prev_pid", 8, 4, 1) FAKE_FIELD(
			    "long prev_state", 12, 8, 1) FAKE_FIELD("pid_t next_pid", 20, 4, 1));
	fake_format(fake, .system = "sched", .name = "sched_waking", .id = 2,
		    .fields = FAKE_FIELD("pid_t pid", 8, 4, 1));
	for (uint64_t id = 1; id <= 2; id++)
		fake_event(fake, .type = PERF_TYPE_TRACEPOINT, .config = id,
			   .sample_type = WITH_CHAINS | PERF_SAMPLE_RAW);
}

static inline uint32_t pid_of(uint32_t tid)
{
	return tid ? 7 : 0;
}

/* Its stack is p+`place` alone. */
static inline void add_sample_at(struct fake *fake, uint32_t event, uint64_t time, uint32_t tid,
				 uint64_t place, uint64_t period)
{
	fake_sample(fake, .event = event, .time = time, .pid = pid_of(tid), .tid = tid,
		    .ip = 0x1000 + place, .period = period,
		    .chain = WORDS(PERF_CONTEXT_USER, 0x1000 + place));
}

#define IN 0
#define OUT PERF_RECORD_MISC_SWITCH_OUT
#define PREEMPTED (OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)

static inline void add_switch_on(struct fake *fake, uint32_t cpu, uint64_t time, uint32_t tid,
				 uint16_t way)
{
	fake_record_on(fake, PERF_RECORD_SWITCH, way, time,
		       (struct fake_where){ pid_of(tid), tid, cpu }, (struct words){ 0 });
}

static inline void add_switch(struct fake *fake, uint64_t time, uint32_t tid, uint16_t way)
{
	add_switch_on(fake, 0, time, tid, way);
}

static inline void add_lost(struct fake *fake, uint32_t cpu, uint64_t time)
{
	fake_record_on(fake, PERF_RECORD_LOST, 0, time, (struct fake_where){ 7, 7, cpu },
		       WORDS(FAKE_ID, 1));
}

/* Takes over the raw bytes. The stack is p+`time` alone, which tells samples apart. */
static inline void add_traced(struct fake *fake, uint32_t event, uint64_t time, uint32_t tid,
			      struct buffer raw)
{
	const uint64_t ip = 0x1000 + time % 0x1000;
	fake_sample(fake, .event = event, .time = time, .pid = pid_of(tid), .tid = tid, .ip = ip,
		    .chain = WORDS(PERF_CONTEXT_USER, ip), .raw = raw.bytes, .raw_size = raw.size);
	buffer_release(&raw);
}

/* `outside` is what the kernel's thread ids are above those of the records. */
static inline void add_sched_switch_in(struct fake *fake, uint32_t outside, uint64_t time,
				       uint32_t tid, uint64_t state, uint32_t next)
{
	struct buffer raw = fake_raw(fake, 1, tid + outside);
	fake_put(fake, &raw, tid + outside, 4);
	fake_put(fake, &raw, state, 8);
	fake_put(fake, &raw, next, 4);
	add_traced(fake, SCHED_SWITCH, time, tid, raw);
}

static inline void add_sched_switch(struct fake *fake, uint64_t time, uint32_t tid, uint64_t state,
				    uint32_t next)
{
	add_sched_switch_in(fake, 0, time, tid, state, next);
}

static inline void add_waking(struct fake *fake, uint64_t time, uint32_t waker, uint32_t woken,
			      uint8_t flags)
{
	struct buffer raw = fake_raw(fake, 2, waker);
	raw.bytes[2] = (char)flags;
	fake_put(fake, &raw, woken, 4);
	add_traced(fake, SCHED_WAKING, time, waker, raw);
}

#endif
