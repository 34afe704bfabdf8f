package texttable

import "testing"

func TestFormats(t *testing.T) {
	table := Table{Header: []string{"model", "95%"}, Rows: [][]string{{"a_b|c", "1 ± 2, or so"}},
		Notes: []string{"A & B."}}
	for format, want := range map[string]string{
		"text":     "model  95%\na_b|c  1 ± 2, or so\nA & B.\n",
		"markdown": "| model | 95% |\n|---|---|\n| a_b\\|c | 1 ± 2, or so |\n\nA & B.\n",
		"csv":      "model,95%\na_b|c,\"1 ± 2, or so\"\n",
		"latex": `\begin{table}
\centering
\begin{tabular}{ll}
\hline
model & 95\% \\
\hline
a\_b|c & 1 $\pm$ 2, or so \\
\hline
\end{tabular}
\caption{A \& B.}
\end{table}
`,
	} {
		if got := Formats[format](table); got != want {
			t.Errorf("%s:\n%s\nwant:\n%s", format, got, want)
		}
	}
}
