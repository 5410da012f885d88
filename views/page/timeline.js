/* The timeline: its view, its ruler, and what the pointer does to them. */
/* global capture, gpuTime, largest, meanOver, byId, element, facts, swatch, theme, formatTime, formatMoment,
   formatValue, buildTracks, drawText, describe, select, viewChanged, selection */
/* exported timeline */

const GUTTER = 176;
const RULER_HEIGHT = 25;
const TRACK_GAP = 4;
const GROUP_HEIGHT = 18;
const SHORTEST_VIEW = 20;
const DRAG_PIXELS = 3;

/* Sizes a canvas for the screen's density, which also clears it. */
function contextOf(canvas, width, height) {
    Object.assign(canvas, {width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio)});
    Object.assign(canvas.style, {width: `${width}px`, height: `${height}px`});
    const context = canvas.getContext('2d');
    context.scale(devicePixelRatio, devicePixelRatio);
    return Object.assign(context, {font: theme.font, textBaseline: 'middle'});
}

class Timeline {
    constructor() {
        Object.assign(this, {left: GUTTER, right: GUTTER + 1, begin: 0, end: 1, tracks: buildTracks(), height: 0});
        this.scroller = byId('track-scroller');
        this.tracks.forEach((track, i) => {
            track.opensGroup = track.group && (!i || this.tracks[i - 1].group !== track.group);
            track.top = this.height + TRACK_GAP / 2 + (track.opensGroup ? GROUP_HEIGHT : 0);
            this.height = track.top + track.height + TRACK_GAP / 2;
        });
        this.height = Math.max(this.height, 36);
        byId('track-spacer').style.height = `${this.height}px`;
        for (const canvas of [byId('ruler'), byId('tracks')])
            this.listenTo(canvas);
        this.scroller.onscroll = () => this.redraw();
        new ResizeObserver(() => this.redraw()).observe(this.scroller);
        matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.redraw());
    }

    x(time) {
        return this.left + (time - this.begin) / (this.end - this.begin) * (this.right - this.left);
    }

    time(x) {
        return this.begin + (x - this.left) / (this.right - this.left) * (this.end - this.begin);
    }

    show(begin, wanted) {
        const limit = Math.max(capture.end * 1.01, SHORTEST_VIEW);
        const length = Math.min(Math.max(wanted, SHORTEST_VIEW), limit);
        this.begin = Math.min(Math.max(begin, 0), limit - length);
        this.end = this.begin + length;
        this.redraw();
        viewChanged();
    }

    zoom(factor, centre = (this.begin + this.end) / 2) {
        const length = this.end - this.begin, scale = Math.max(factor, SHORTEST_VIEW / length);
        this.show(centre - (centre - this.begin) * scale, length * scale);
    }

    pan(share) {
        this.show(this.begin + (this.end - this.begin) * share, this.end - this.begin);
    }

    zoomTo({begin, end}, margin = 0.1) {
        const length = Math.max((end - begin) * (1 + 2 * margin), SHORTEST_VIEW);
        this.show((begin + end - length) / 2, length);
    }

    fit() {
        const end = Math.max(capture.gpuEnd, largest(capture.events.end));
        this.zoomTo(gpuTime ? {begin: capture.gpuBegin, end} : {begin: 0, end: capture.end}, 0.01);
    }

    reveal({begin, end}) {
        if (end < this.begin || begin > this.end)
            this.show(begin - (this.end - this.begin) / 3, this.end - this.begin);
    }

    revealPlot(series) {
        const {top, height} = this.tracks.find(track => track.series && track.series.includes(series));
        const {scrollTop, clientHeight} = this.scroller;
        this.scroller.scrollTop = Math.min(Math.max(scrollTop, top + height + TRACK_GAP - clientHeight), top);
    }

    redraw() {
        this.pending = this.pending || requestAnimationFrame(() => {
            this.pending = 0;
            this.right = Math.max(this.scroller.clientWidth, GUTTER + 1);
            byId('view-length').textContent = formatTime(this.end - this.begin);
            this.drawRuler();
            this.drawTracks();
        });
    }

    ticks() {
        const least = Math.max(this.time(this.left + 100) - this.begin, 1), power = 10 ** Math.floor(Math.log10(least));
        const step = [1, 2, 5, 10].find(factor => factor * power >= least) * power, times = [];
        for (let time = Math.ceil(this.begin / step) * step; time <= this.end; time += step)
            times.push(time);
        return {step, times};
    }

    drawRuler() {
        const context = contextOf(byId('ruler'), this.right, RULER_HEIGHT), {step, times} = this.ticks();
        for (const time of times) {
            context.fillStyle = theme.line;
            context.fillRect(Math.round(this.x(time)), 6, 1, RULER_HEIGHT);
            context.fillStyle = theme.muted;
            context.fillText(formatMoment(time, step), this.x(time) + 4, 14);
        }
        /* Where the view lies in the whole. */
        const scale = (this.right - this.left) / Math.max(capture.end, this.end);
        context.fillStyle = theme.accent;
        context.fillRect(this.left + this.begin * scale, 0, Math.max((this.end - this.begin) * scale, 3), 2);
    }

    drawTracks() {
        const height = Math.min(this.scroller.clientHeight, this.height), top = this.scroller.scrollTop;
        const context = contextOf(byId('tracks'), this.right, height);
        const tracks = this.tracks.filter(
            track => track.top + track.height > top && track.top - GROUP_HEIGHT < top + height);
        context.translate(0, -top);
        context.fillStyle = theme.grid;
        for (const time of this.ticks().times)
            context.fillRect(Math.round(this.x(time)), top, 1, height);
        for (const track of tracks)
            track.draw(context, this, selection.hasEvent);
        this.drawSelection(context);
        context.fillStyle = theme.page;
        context.fillRect(0, top, GUTTER - 1, height);
        context.fillStyle = theme.line;
        context.fillRect(GUTTER - 1, top, 1, height);
        tracks.forEach(track => this.drawTitle(context, track));
        context.fillStyle = theme.muted;
        if (!this.tracks.length)
            context.fillText('This capture has no timed work.', GUTTER + 12, 18);
    }

    drawTitle(context, track) {
        if (track.opensGroup) {
            const top = track.top - GROUP_HEIGHT - TRACK_GAP / 2;
            context.fillStyle = theme.panel;
            context.fillRect(0, top, this.right, GROUP_HEIGHT);
            context.fillStyle = theme.text;
            context.font = `600 ${theme.font}`;
            context.fillText(track.group, 8, top + GROUP_HEIGHT / 2 + 1);
            context.font = theme.font;
        }
        const left = track.group ? 16 : 8;
        context.fillStyle = theme.grid;
        context.fillRect(0, track.top + track.height + 1, this.right, 1);
        context.fillStyle = theme.text;
        drawText(context, track.title, left, track.top + 9, GUTTER - left - 6);
        if (track.series)
            track.drawLegend(context, left, GUTTER - 6);
    }

    drawSelection(context) {
        const {kind, row, span} = selection;
        if (span) {
            const left = Math.max(this.x(span.begin), 0), right = Math.min(this.x(span.end), this.right + 1);
            context.fillStyle = theme.accent;
            context.globalAlpha = 0.09;
            context.fillRect(left, 0, Math.max(right - left, 0), this.height);
            context.globalAlpha = 0.6;
            for (const x of [left, right])
                context.fillRect(x - 0.5, 0, 1, this.height);
            context.globalAlpha = 1;
        }
        const boxes = this.tracks.filter(track => track.kind === kind && track.rows.has(row) &&
                                         track.table.begin[row] >= 0).map(track => track.boxOf(row, this));
        Object.assign(context, {strokeStyle: theme.text, lineWidth: 1.5});
        for (const box of boxes)
            context.strokeRect(box.left, box.top, box.width, box.height);
        /* From a call on the CPU to its work on the GPU. */
        if (boxes.length === 2) {
            context.beginPath();
            boxes.forEach(box => context.lineTo(box.left, box.top + box.height / 2));
            context.stroke();
        }
    }

    pointOf(event) {
        const corner = byId('tracks').getBoundingClientRect();
        const x = event.clientX - corner.left, y = event.clientY - corner.top + this.scroller.scrollTop;
        const track = event.target.id === 'tracks' && x >= GUTTER &&
            this.tracks.find(({top, height}) => y >= top && y < top + height);
        return {x, track, time: this.time(x), row: track && track.kind ? track.rowAt(this, x, y) : -1};
    }

    tooltipAt({x, track, time, row}) {
        if (row >= 0) {
            const {title, pairs} = describe(track.kind, row);
            return [element('b', {}, title), facts(pairs)];
        }
        const values = (track && track.series || []).map((series, i) => [
            [swatch(track.colours[i]), series.name], formatValue(meanOver(series, time, this.time(x + 1)), track.unit),
        ]);
        return values.length ? [element('b', {}, formatMoment(time, this.time(x + 1) - time)), facts(values)] : [];
    }

    hover(event) {
        const tooltip = byId('tooltip'), content = this.tooltipAt(this.pointOf(event));
        tooltip.replaceChildren(...content);
        tooltip.hidden = !content.length;
        tooltip.style.left = '0';
        const left = Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 4);
        const top = Math.min(event.clientY + 16, innerHeight - tooltip.offsetHeight - 4);
        Object.assign(tooltip.style, {left: `${left}px`, top: `${top}px`});
    }

    drag(event) {
        const {press} = this, dx = event.clientX - press.clientX, dy = event.clientY - press.clientY;
        press.moved = press.moved || Math.hypot(dx, dy) > DRAG_PIXELS;
        if (!press.moved)
            return;
        byId('tooltip').hidden = true;
        if (press.measures) {
            const times = [press.time, this.pointOf(event).time].map(time => Math.max(time, 0));
            select('range', -1, {begin: Math.min(...times), end: Math.max(...times)});
        } else {
            this.show(this.begin + press.time - this.pointOf(event).time, this.end - this.begin);
            this.scroller.scrollTop = press.scrollTop - dy;
        }
    }

    wheel(event) {
        const {x, time} = this.pointOf(event), unit = event.deltaMode ? 30 : 1;
        if (x < GUTTER)
            return;
        event.preventDefault();
        if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
            this.pan((event.deltaX || event.deltaY) * unit / (this.right - this.left));
        else
            this.zoom(2 ** (event.deltaY * unit / 240), time);
    }

    listenTo(canvas) {
        canvas.addEventListener('wheel', event => this.wheel(event), {passive: false});
        canvas.onpointerdown = event => {
            if (event.button)
                return;
            canvas.setPointerCapture(event.pointerId);
            this.press = {...this.pointOf(event), clientX: event.clientX, clientY: event.clientY,
                scrollTop: this.scroller.scrollTop, measures: event.shiftKey || canvas.id === 'ruler'};
        };
        canvas.onpointermove = event => this.press ? this.drag(event) : this.hover(event);
        canvas.onpointerup = () => {
            const {press} = this;
            this.press = null;
            if (press && !press.moved)
                select(press.row >= 0 ? press.track.kind : '', press.row);
        };
        canvas.onpointercancel = () => this.press = null;
        canvas.onpointerleave = () => byId('tooltip').hidden = true;
        canvas.ondblclick = () => selection.span && this.zoomTo(selection.span);
    }
}

const timeline = new Timeline();
