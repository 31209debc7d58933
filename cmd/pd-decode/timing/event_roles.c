#include "cmd/pd-decode/timing/event_roles.h"

#include "cmd/pd-decode/timing/bpf_waits.h"
#include "common/base/event_name.h"

static enum role role_of_tracepoint(const char *name)
{
	return event_name_is(name, "sched:sched_switch")   ? ROLE_SCHED_SWITCH
	       : event_name_is(name, "sched:sched_waking") ? ROLE_WAKING
	       : event_name_is(name, "sched:sched_wakeup") ? ROLE_WAKEUP
							   : ROLE_NONE;
}

static enum role role_of(const struct recorded_event *event, const char *name)
{
	const struct attr *attr = &event->attr;
	if (event_is_bpf_wait(event))
		return ROLE_BPF_WAIT;
	if (attr_is_clock(attr))
		return ROLE_CLOCK;
	if (attr->type == EVENT_SOFTWARE)
		return attr->config == SOFTWARE_CONTEXT_SWITCHES ? ROLE_CONTEXT_SWITCH : ROLE_NONE;
	if (attr->type == EVENT_TRACEPOINT)
		return role_of_tracepoint(name);
	return event_name_is(name, "cycles") || event_name_is(name, "cpu-cycles") ||
			       event_name_is(name, "ref-cycles")
		       ? ROLE_CYCLES
		       : ROLE_NONE;
}

void event_roles_update(struct event_roles *roles, struct sample_builder *builder,
			const struct events *events)
{
	for (uint32_t i = roles->of_event.count; i < events->list.count; i++) {
		const struct recorded_event *event = &events->list.items[i];
		struct event_role role = { .name = dictionary_event_name(
						   builder->modules.dict,
						   sample_builder_event(builder, i)) };
		role.role = role_of(event, role.name);
		const bool is_switch = role.role == ROLE_SCHED_SWITCH;
		/* A second clock, or a second sched_switch, would count the same time again. */
		if (roles->has[role.role] && (is_switch || role.role == ROLE_CLOCK))
			role.role = ROLE_NONE;
		if (role.role && event->attr.type == EVENT_TRACEPOINT &&
		    !sched_layout_find(&role.layout, sample_builder_format(builder, i), is_switch))
			role.role = ROLE_NONE;
		roles->has[role.role] = true;
		roles->has_switch_records |= event->attr.switch_records;
		roles->has_switch_stacks |=
			(role.role == ROLE_SCHED_SWITCH || role.role == ROLE_CONTEXT_SWITCH) &&
			attr_has_callers(&event->attr) && !event->attr.frequency &&
			event->attr.period <= 1 && !event->attr.exclude_kernel;
		vec_push(&roles->of_event, role);
	}
}
