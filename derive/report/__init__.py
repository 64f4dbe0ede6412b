"""Text, JSON, HTML, Markdown, LaTeX and plots. Computes no mathematics."""
