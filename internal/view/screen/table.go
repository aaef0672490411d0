package screen

import "strings"

// Gap is the space between two columns, and before a stacked one.
const Gap = 2

// leastLastColumn is the room that the last column gets even if the line then wraps.
const leastLastColumn = 12

// Table aligns rows in columns. It remembers their widths, so rows that come later line up with the earlier ones.
type Table struct {
	// Limit is the width to which the last column is cut, or 0.
	Limit int
	// StackBelow, with Limit, moves the last column to a line of its own if it would have less room than this.
	StackBelow int

	widths []int
}

// Header returns a row of titles.
func Header(titles ...string) []Text {
	row := make([]Text, len(titles))
	for i, title := range titles {
		row[i] = Bold.Text(title)
	}
	return row
}

// Lines lays rows out. The last cell of a row may run over the columns that the row leaves out.
func (t *Table) Lines(rows [][]Text) []Text {
	for _, row := range rows {
		for i, cell := range row[:max(len(row)-1, 0)] {
			if i == len(t.widths) {
				t.widths = append(t.widths, 0)
			}
			t.widths[i] = max(t.widths[i], cell.Width())
		}
	}
	lines := make([]Text, 0, len(rows))
	for _, row := range rows {
		lines = append(lines, t.layOut(row)...)
	}
	return lines
}

func (t *Table) layOut(row []Text) []Text {
	var line Text
	start, used := 0, 0
	for i, cell := range row {
		if i > 0 {
			start += t.widths[i-1] + Gap
		}
		if len(cell) == 0 {
			continue
		}
		if i > 0 && i == len(row)-1 && t.Limit > 0 {
			if t.StackBelow > 0 && t.Limit-start < t.StackBelow {
				return []Text{line, append(spaces(Gap), cell.Truncate(t.Limit-Gap)...)}
			}
			cell = cell.Truncate(max(t.Limit-start, leastLastColumn))
		}
		line = append(append(line, spaces(start-used)...), cell...)
		used = start + cell.Width()
	}
	return []Text{line}
}

func spaces(n int) Text {
	return Plain.Text(strings.Repeat(" ", n))
}
