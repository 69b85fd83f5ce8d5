# Styles, icons and the demo shop, compiled into the programs that use them.
