#include "cmd/pd-format/heat/cells.h"

static void add_weight(struct cells *cells, uint64_t number, struct total weight)
{
	uint64_t place = pairmap_get(&cells->index, number, 0);
	if (!place) {
		vec_push(&cells->list, (struct cell){ .number = number });
		place = cells->list.count;
		pairmap_put(&cells->index, number, 0, place);
	}
	total_add(&cells->list.items[place - 1].weight, weight);
}

static void merge_pairs(struct cells *cells)
{
	struct cells old = *cells;
	*cells = (struct cells){ .times = old.times,
				 .timed = old.timed,
				 .untimed = old.untimed,
				 .doublings = old.doublings + 1 };
	vec_each(&old.list, cell)
		add_weight(cells, cell->number / 2, cell->weight);
	cells_release(&old);
}

void cells_add(struct cells *cells, const struct sample *sample)
{
	if (sample->time == NO_TIME) {
		total_add(&cells->untimed, total_of(sample));
		return;
	}
	total_add(&cells->timed, total_of(sample));
	if (!cells->list.count)
		cells->times = NO_TIMES;
	time_range_add(&cells->times, sample->time);
	const size_t known = cells->list.count;
	add_weight(cells, sample->time / cells_length(cells), total_of(sample));
	if (cells->list.count > known)
		while (cells_column_count(cells) > MOST_COLUMNS)
			merge_pairs(cells);
}

static int compare_cells(const void *a, const void *b, void *context)
{
	(void)context;
	return COMPARE(((const struct cell *)a)->number, ((const struct cell *)b)->number);
}

void cells_finish(struct cells *cells)
{
	vec_sort(&cells->list, compare_cells, NULL);
}

void cells_release(struct cells *cells)
{
	vec_release(&cells->list);
	pairmap_release(&cells->index);
}

struct time_range cells_times_of(const struct cells *cells, const struct cell *cell)
{
	const uint64_t length = cells_length(cells), start = cell->number * length;
	return (struct time_range){
		start > cells->times.first ? start : cells->times.first,
		cells->times.last - start < length ? cells->times.last : start + length - 1,
	};
}
