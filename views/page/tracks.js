/* The rows of the timeline. Each draws what is in view, in a time that follows the pixels and not the capture's size.
 * A view has `begin` and `end` times, `left` and `right` pixels, and x() and time() between the two. */
/* global capture, rowsOf, largest, firstAbove, workingFrames, nameOf, colourOf, stageColour, theme, formatValue,
   formatShare */
/* exported buildTracks, drawText */

const LANE_HEIGHT = 18;
const MOST_LANES = 6;
const MOST_LABEL_DEPTH = 16;
const REACH_PIXELS = 3;

/* Cutting by a guess at the width is far quicker than measuring, and the limit keeps wide letters inside. */
function drawText(context, text, x, y, width) {
    const letters = Math.floor(width / 6.2);
    if (letters >= 3)
        context.fillText(text.length > letters ? `${text.slice(0, letters - 1)}\u2026` : text, x, y, width);
}

/* Rows of a table as boxes. Those in one lane may overlap, so `reach` holds the latest end so far. */
class SpanTrack {
    constructor(title, kind, rows, options = {}) {
        Object.assign(this, {title, kind, table: capture[kind], laneOf: () => 0, laneHeight: LANE_HEIGHT}, options);
        const {begin, end} = this.table;
        const lanes = [];
        for (const row of rows.filter(i => begin[i] >= 0).sort((a, b) => begin[a] - begin[b])) {
            while (lanes.length <= this.laneOf(row))
                lanes.push({rows: [], begins: [], reach: []});
            const lane = lanes[this.laneOf(row)];
            lane.reach.push(Math.max(end[row], lane.rows.length ? lane.reach[lane.rows.length - 1] : 0));
            lane.begins.push(begin[row]);
            lane.rows.push(row);
        }
        this.lanes = lanes;
        this.rows = new Set(rows);
        this.height = lanes.length && Math.max(lanes.length * this.laneHeight, LANE_HEIGHT);
    }

    boxOf(row, view) {
        const left = Math.max(view.x(this.table.begin[row]), view.left - 8);
        const width = Math.max(Math.min(view.x(this.table.end[row]), view.right + 2) - left,
                               this.kind === 'items' ? 3 : 1);
        return {left, width, top: this.top + this.laneOf(row) * this.laneHeight, height: this.laneHeight - 1};
    }

    drawRow(context, view, row) {
        const box = this.boxOf(row, view);
        context.fillStyle = colourOf(this.kind, row);
        context.fillRect(box.left, box.top, box.width > 4 ? box.width - 1 : box.width, box.height);
        if (box.width > 24 && this.laneHeight >= 14) {
            context.fillStyle = context.globalAlpha < 1 ? theme.text : '#11151a';
            const left = Math.max(box.left, view.left) + 4;
            drawText(context, this.caption(row), left, box.top + box.height / 2 + 1, box.left + box.width - left - 3);
        }
    }

    caption(row) {
        const pipeline = this.kind === 'events' ? this.table.pipeline[row] : -1;
        return (pipeline >= 0 && capture.pipelines.name[pipeline]) || nameOf(this.kind, row);
    }

    drawLane(context, view, lane) {
        for (let i = firstAbove(lane.reach, view.begin - 1); i < lane.rows.length && lane.begins[i] <= view.end;) {
            if (this.table.end[lane.rows[i]] >= view.begin)
                this.drawRow(context, view, lane.rows[i]);
            /* Of those that begin in one pixel, only the last can be long. */
            const pixel = view.x(lane.begins[i]);
            i = pixel < view.left ? i + 1 : Math.max(i + 1, firstAbove(lane.begins, view.time(pixel + 1)) - 1);
        }
    }

    draw(context, view, isLit) {
        context.globalAlpha = isLit && this.kind === 'events' ? 0.3 : 1;
        for (const lane of this.lanes)
            this.drawLane(context, view, lane);
        if (context.globalAlpha === 1)
            return;
        context.globalAlpha = 1;
        if (this.litBy !== isLit) {
            this.litBy = isLit;
            this.lit = new SpanTrack('', this.kind, [...this.rows].filter(isLit), {laneOf: this.laneOf});
        }
        for (const lane of this.lit.lanes)
            this.drawLane(context, view, lane);
    }

    /* The row under the point, or else the nearest within a few pixels. */
    rowAt(view, x, y) {
        const lane = this.lanes[Math.floor((y - this.top) / this.laneHeight)];
        const time = view.time(x), slack = view.time(x + REACH_PIXELS) - time;
        let best = -1, least = slack;
        for (let i = lane ? firstAbove(lane.begins, time + slack) - 1 : -1; i >= 0 && least > 0; i--) {
            if (lane.reach[i] < time - slack)
                break;
            const distance = Math.max(lane.begins[i] - time, time - this.table.end[lane.rows[i]], 0);
            if (distance < least)
                [best, least] = [lane.rows[i], distance];
        }
        return best;
    }
}

/* Series that share their times, stacked. Each column of pixels shows the mean of the samples in it. */
class PlotTrack {
    constructor(title, series, colours, unit, height) {
        Object.assign(this, {title, series, colours, unit, height, ends: series[0].ends, begin: series[0].begin});
        this.peak = unit === '%' ? 100 : 0;
        this.peak = Math.max(this.peak, largest(this.ends.map((_, i) => series.reduce((a, s) => a + s.values[i], 0))));
        this.scaleText = `0 to ${formatValue(this.peak, unit)}`;
        this.sums = series.map(({values}) => {
            const sums = new Float64Array(values.length + 1);
            values.forEach((value, i) => sums[i + 1] = sums[i] + value);
            return sums;
        });
    }

    draw(context, view) {
        const left = Math.ceil(Math.max(view.left, view.x(this.begin)));
        const right = Math.min(view.right, view.x(this.ends[this.ends.length - 1]));
        const bottom = this.top + this.height, scale = (this.height - 2) / (this.peak || 1);
        const columns = [];
        for (let x = left; x < right; x++) {
            const first = Math.min(firstAbove(this.ends, view.time(x)), this.ends.length - 1);
            const end = Math.max(firstAbove(this.ends, view.time(x + 1)), first + 1);
            let y = bottom;
            columns.push(this.sums.map(sums => y -= scale * (sums[end] - sums[first]) / (end - first)));
        }
        for (const layer of rowsOf(this.series).reverse()) {
            context.beginPath();
            context.moveTo(left, bottom);
            columns.forEach((tops, i) => {
                context.lineTo(left + i, tops[layer]);
                context.lineTo(left + i + 1, tops[layer]);
            });
            context.lineTo(left + columns.length, bottom);
            context.fillStyle = this.colours[layer];
            context.fill();
        }
    }

    drawLegend(context, left, right) {
        context.fillStyle = theme.muted;
        context.textAlign = 'right';
        context.fillText(this.scaleText, right, this.top + (this.hasLegend ? 9 : 22));
        context.textAlign = 'left';
        if (!this.hasLegend)
            return;
        this.series.forEach(({name}, i) => {
            const y = this.top + 25 + i * 13;
            context.fillStyle = this.colours[i];
            context.fillRect(left, y - 5, 8, 8);
            context.fillStyle = theme.muted;
            context.fillText(name, left + 13, y);
        });
    }
}

function groupByQueue(table) {
    const groups = capture.queues.name.map(() => []);
    table.queue.forEach((queue, row) => groups[queue].push(row));
    return groups;
}

function queueTracks() {
    const {items, labels, events} = capture;
    const [itemsOf, labelsOf, eventsOf] = [items, labels, events].map(groupByQueue);
    const capped = (column, most) => row => Math.min(column[row], most - 1);
    return capture.queues.name.flatMap((group, queue) => [
        new SpanTrack('CPU calls', 'items', itemsOf[queue], {table: {begin: items.cpu, end: items.cpu}}),
        new SpanTrack('Command buffers', 'items', itemsOf[queue], {laneOf: capped(items.lane, MOST_LANES)}),
        new SpanTrack('Labels', 'labels', labelsOf[queue], {laneOf: capped(labels.depth, MOST_LABEL_DEPTH)}),
        new SpanTrack('Events', 'events', eventsOf[queue].filter(row => !events.isBarrier[row]),
                      {laneOf: capped(events.lane, MOST_LANES), laneHeight: 15}),
        new SpanTrack('Barriers', 'events', eventsOf[queue].filter(row => events.isBarrier[row]), {laneHeight: 13}),
    ].map(track => Object.assign(track, {group})));
}

function occupancyTrack() {
    const {stages, slots} = capture.occupancy;
    const track = new PlotTrack('Occupancy', stages, stages.map(({stage}) => stageColour(stage)), '',
                                Math.max(64, 22 + 13 * stages.length));
    const scaleText = `peak ${formatShare(track.peak, slots) || formatValue(track.peak)}`;
    return Object.assign(track, {hasLegend: true, scaleText});
}

function buildTracks() {
    const tracks = workingFrames.length > 1 ? [new SpanTrack('Frames', 'frames', workingFrames)] : [];
    if (capture.occupancy.stages.length)
        tracks.push(occupancyTrack());
    const counters = capture.counters.map(counter => Object.assign(
        new PlotTrack(counter.name, [counter], ['#8f9fd9'], counter.unit, 30), {group: 'counters'}));
    return tracks.concat(queueTracks(), counters).filter(track => track.height);
}
