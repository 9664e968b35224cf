# The README's recording. With ktrawl on the PATH: vhs demo.tape
Output docs/demo.gif
Require ktrawl

Set Shell bash
Set FontFamily "DejaVu Sans Mono"
Set FontSize 15
Set Width 1200
Set Height 660
Set Padding 12
Set Framerate 10
Set TypingSpeed 60ms
Set CursorBlink false
Set Theme { "background": "#14161c", "foreground": "#dfe3ec" }
Env KTRAWL_THEME "dark"
Env COLORTERM "truecolor"

Type "ktrawl demo"
Enter
Wait+Screen /temperature/
Sleep 3s

# History: a table for each type, one gone quiet and one rare.
Down@1500ms 4
Sleep 2s

# Wait for the next alert, then cause one.
Type "w"
Sleep 5s
Type "!"
Wait+Screen /Matched/
Sleep 3s
Escape
Sleep 500ms

# Batch: exactly ten.
Type "3"
Sleep 1500ms
Enter
Sleep 2s
Type@700ms "!!!!"
Wait+Screen@30s /10.10/
Sleep 3s
Type "q"

# The same answer as a command.
Type "clear"
Enter
Type "ktrawl history sensor-data --demo -n 3"
Enter
Sleep 4s
