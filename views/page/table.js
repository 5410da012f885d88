/* The one table on the page. It shows the rows of a tab, and makes elements only for those in sight.
 * A tab has `columns` and rows(). A column has a `title` and value(row), which sorts it, and may have text(row) or
 * content(row), a `width`, and bars(row), which gives shares of the cell to fill. */
/* global byId, element, formatCount, select, selection */
/* exported table */

const ROW_HEIGHT = 22;
const LEAST_NAME_WIDTH = 110;
/* Browsers limit an element's height, so a longer table scrolls by more than a row for each row's height. */
const TALLEST_SPACER = 8e6;

class Table {
    constructor() {
        this.scroller = byId('table');
        this.rows = [];
        this.scroller.onscroll = () => this.drawRows();
        this.scroller.onkeydown = event => this.key(event);
        new ResizeObserver(() => requestAnimationFrame(() => this.drawRows())).observe(this.scroller);
    }

    show(tab) {
        this.tab = tab;
        this.scroller.scrollTop = 0;
        this.update();
    }

    sortBy(column) {
        const {tab} = this;
        tab.descends = tab.sortColumn === column ? !tab.descends : Boolean(column.isCost);
        tab.sortColumn = column;
        this.show(tab);
    }

    update() {
        const {tab} = this, direction = tab.descends ? -1 : 1, rows = tab.rows();
        const keys = rows.map(row => tab.sortColumn.value(row));
        const order = keys.map((_, i) => i);
        order.sort((a, b) => direction * (keys[a] < keys[b] ? -1 : keys[a] > keys[b]) || a - b);
        this.rows = order.map(i => rows[i]);
        if (tab.arrange)
            this.rows = tab.arrange(this.rows);
        byId('row-count').textContent = `${formatCount(this.rows.length)} row${this.rows.length === 1 ? '' : 's'}`;
        byId('empty').textContent = this.rows.length ? '' : tab.whyEmpty();
        this.drawHeadings();
        this.drawRows();
    }

    drawHeadings() {
        const {tab} = this, width = tab.columns.reduce((sum, column) => sum + (column.width || LEAST_NAME_WIDTH), 0);
        byId('table-window').style.minWidth = `${width}px`;
        this.scroller.querySelector('thead').replaceChildren(element('tr', {}, ...tab.columns.map(column => {
            const heading = element('th', {className: column.className || '', title: column.help || '', tabIndex: 0,
                onclick: () => this.sortBy(column)}, column.title);
            heading.dataset.column = column.title;
            heading.style.width = column.width ? `${column.width}px` : '';
            if (column === tab.sortColumn)
                heading.setAttribute('aria-sort', tab.descends ? 'descending' : 'ascending');
            return heading;
        })));
    }

    /* The rows that are hidden when the table is at its top, and the distance that scrolls through them. */
    travel() {
        const shown = Math.max(Math.floor(this.scroller.clientHeight / ROW_HEIGHT) - 1, 1);
        const hidden = Math.max(this.rows.length - shown, 0), pixels = Math.min(hidden * ROW_HEIGHT, TALLEST_SPACER);
        const first = hidden && Math.min(Math.round(this.scroller.scrollTop / pixels * hidden), hidden);
        return {shown, hidden, pixels, first};
    }

    drawRows() {
        const {shown, pixels, first} = this.travel();
        byId('table-window').style.height = `${this.scroller.clientHeight}px`;
        byId('table-spacer').style.height = `${pixels}px`;
        this.scroller.querySelector('tbody').replaceChildren(
            ...this.rows.slice(first, first + shown + 1).map(row => this.line(row)));
    }

    line(row) {
        const {tab} = this;
        /* The first click replaces the element, so the second one's count stands in for a double click. */
        const onclick = event => event.detail === 2 ? this.open(row) : this.choose(row);
        const line = element('tr', {onclick}, ...tab.columns.map(column => {
            const text = column.text ? column.text(row) : String(column.value(row));
            const cell = element('td', {className: column.className || '', title: column.width ? '' : text},
                                 ...column.content ? column.content(row) : [text]);
            if (column.bars) {
                const [whole, part = 0] = column.bars(row).map(share => 100 * Math.max(share || 0, 0));
                cell.style.backgroundImage =
                    `linear-gradient(270deg, var(--stall) ${part}%, var(--bar) 0 ${whole}%, transparent 0)`;
            }
            return cell;
        }));
        line.setAttribute('aria-selected', row === this.chosenRow());
        return line;
    }

    chosenRow() {
        return this.tab.chosenRow ? this.tab.chosenRow() : selection.kind === this.tab.kind ? selection.row : -1;
    }

    choose(row) {
        if (this.tab.choose)
            this.tab.choose(row);
        else
            select(this.tab.kind, row);
        this.revealChosen();
    }

    open(row) {
        if (this.tab.open && row >= 0)
            this.tab.open(row);
    }

    revealChosen() {
        const place = this.rows.indexOf(this.chosenRow()), {shown, hidden, pixels, first} = this.travel();
        if (place >= 0 && (place < first || place >= first + shown)) {
            const isNext = place === first - 1 || place === first + shown;
            const top = isNext ? first + Math.sign(place - first) : place - Math.floor(shown / 2);
            this.scroller.scrollTop = top / hidden * pixels;
        }
        this.drawRows();
    }

    key(event) {
        const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
        const next = this.rows[this.rows.indexOf(this.chosenRow()) + step];
        if (step)
            event.preventDefault();
        if (next !== undefined)
            this.choose(next);
        else if (event.key === 'Enter' && event.target.tagName === 'TH')
            event.target.click();
        else if (event.key === 'Enter' && event.target === this.scroller)
            this.open(this.chosenRow());
    }
}

const table = new Table();
