Creator "mbsoup"
graph [
  # The direction follows the edges.
  node [ id 0 label "b" graphics [ x 1 y 2 ] ]
  node [ id 1 label "a" ]
  node [ id 2 label "c" ]
  node [ id 3 label "&#100;" ]
  edge [ source 1 target 0 weight 2 ]
  edge [ source 0 target 2 value 3.0 ]
  edge [ source 2 target 0 weight 3 label "[x]" ]
  directed 1
]
