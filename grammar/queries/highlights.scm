(title) @markup.heading

(section
  (label) @markup.heading)

(list_item
  (label) @markup.strong)

(speaker) @keyword

(marker) @markup.list

(answer) @constant

(fence) @markup.raw

(directive) @comment
