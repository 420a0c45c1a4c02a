<?xml version="1.0" encoding="UTF-8"?>
<schemalist>
  <schema id="org.gnome.shell.extensions.agentic-desktop-layer" path="/org/gnome/shell/extensions/agentic-desktop-layer/">
    <key name="agentic-desktop-layer-stop" type="as">
      <summary>The emergency shortcut, with each set of modifiers that an agent could be holding</summary>
      <default><![CDATA[[
        '<Alt><Super>Escape',
        '<Shift><Alt><Super>Escape',
        '<Control><Alt><Super>Escape',
        '<Control><Shift><Alt><Super>Escape',
        '<Mod5><Alt><Super>Escape',
        '<Mod5><Shift><Alt><Super>Escape',
        '<Mod5><Control><Alt><Super>Escape',
        '<Mod5><Control><Shift><Alt><Super>Escape'
      ]]]></default>
    </key>
  </schema>
</schemalist>
