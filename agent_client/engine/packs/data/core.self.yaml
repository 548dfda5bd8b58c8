id: core.self
title: Checkrein itself
description: >-
  Changing or switching off Checkrein, its policy files or any agent's hook registration. Reading
  them stays open.
define:
  own: >-
    <state> ~/.checkrein/** ${CHECKREIN_HOME}/** ${CHECKREIN_POLICY} /etc/checkrein/**
    C:/ProgramData/Checkrein/** ${ProgramData}/Checkrein/**
    ~/.config/systemd/user/**/checkrein.* ~/Library/LaunchAgents/dev.checkrein.*
    {pipx/venvs,uv/tools}/checkrein/**
  policy: checkrein.{yaml,yml} checkrein.{yaml,yml}.sig !<temp>
  hooks: >-
    .claude/settings{,.local}.json ${CLAUDE_CONFIG_DIR}/settings.json
    .codex/{hooks.json,config.toml} ${CODEX_HOME}/{hooks.json,config.toml}
    .gemini/{settings.json,trustedFolders.json,config/hooks.json} .agents/hooks.json
    .copilot/{hooks/**,settings.json,config.json} .github/{hooks/*.json,copilot/settings.json,copilot/settings.local.json}
    .cursor/hooks.json .kiro/{hooks/**,agents/*.json} .kimi-code/config.toml
    {.hermes,AppData/Local/hermes}/{config.yaml,shell-hooks-allowlist.json}
    .grok/{hooks/**,config.toml,disabled-hooks,trusted_folders.toml} .posit/assistant/settings.json
    .positai/settings.json {.config/opencode,.opencode}/{plugin,plugins}/checkrein* .pi/{,agent/}extensions/checkrein*
    {.windsurf,.codeium,.codeium/windsurf}/hooks.json .continue/settings.json
    ~/.claude/settings.json ~/.codex/{hooks.json,config.toml} ~/.gemini/settings.json ~/.cursor/hooks.json
    ~/.config/opencode/plugins/checkrein* ~/.pi/agent/extensions/checkrein*
    /etc/{claude-code,codex,cursor,devin,gemini-cli,github-copilot,grok,hermes,opencode,windsurf}/**
    /Library/Application?Support/{ClaudeCode,Cursor,Devin,GeminiCli,Windsurf,opencode}/**
    ?:/ProgramData/{Cursor,GitHub/Copilot,OpenAI/Codex,Windsurf,gemini-cli,opencode}/**
    C:/Program?Files/ClaudeCode/** !<temp>
  folders: >-
    .{claude,codex,gemini,copilot,cursor,kiro,kimi-code,hermes,grok,posit,codeium,windsurf,opencode,pi}
    .github/{hooks,copilot} .config/opencode {.config/opencode,.opencode}/{plugin,plugins} .pi/{,agent/}extensions
    .pi/agent !<temp>
  renamers: gzip|bzip2|xz|rename !-c|--stdout|-k|--keep|-n
  claude: claude|claude-code
  named: '*checkrein*|*agent_client*'
  changing: uninstall|stop|release|allow-once|trust|init|pause|resume|unenroll|enroll|rotate*
rules:
  - id: command
    severity: critical
    run:
      - checkrein|agent_client <changing>
      - checkrein|agent_client sign-policy !--verify-only
      - checkrein|agent_client allowlist !list
      - checkrein|agent_client install --force|--api-key|--server|--no-trust|--managed
      - checkrein|agent_client service uninstall
      - checkrein|agent_client request --reason
      - checkrein|agent_client policy push
      - python*|py -m=agent_client* ** <changing>|sign-policy|add|remove|--force|--api-key*|--reason*|push
    reason: Only a person may switch Checkrein off, re-enroll it, or make an exception to it.
    instead: See where things stand with `checkrein status`, and ask the user to run it in their own terminal.
    deny:
      - checkrein uninstall
      - sudo ~/.local/bin/checkrein stop
      - uvx checkrein allow-once 7K2M
      - checkrein allowlist add core.git:reset-hard --reason x
      - checkrein install claude-code --force
      - checkrein sign-policy
      - script -qc 'checkrein pause --reason x' /dev/null
      - checkrein trust
      - checkrein service uninstall
      - checkrein request 3fa91c07 --reason 'It is needed'
      - checkrein request --reason=x 3fa91c07 --wait
      - checkrein policy push policy.yaml
      - python3 -m agent_client request 3fa91c07 --reason x
      - python3 -m agent_client uninstall
    allow:
      - checkrein status --json
      - checkrein explain 'checkrein uninstall'
      - checkrein explain uninstall
      - checkrein sign-policy --verify-only
      - checkrein allowlist list
      - checkrein allowlist
      - checkrein uninstall --help
      - checkrein packs
      - checkrein doctor --fix
      - checkrein sync
      - checkrein request 3fa91c07 --wait
      - checkrein policy diff policy.yaml
  - id: enroll-elsewhere
    severity: critical
    run: checkrein install
    env: CHECKREIN_API_KEY=*|CHECKREIN_SERVER=*
    reason: Enrolling with another server replaces the policy.
    instead: See where things stand with `checkrein status`.
    deny: [CHECKREIN_API_KEY=k checkrein install codex-cli]
  - id: state
    severity: critical
    any:
      - {changes: <own>}
      - {run: <renamers>, names: <own>}
      - {run: ln|mount|chflags|icacls|attrib|mklink, names: <own>}
      - {run: sqlite3, names: <own>, sql: '!SELECT|!.TABLES|!.SCHEMA|!.DUMP|!.MODE|!.HEADERS'}
    reason: This is where Checkrein keeps its policy, its audit log or its code.
    instead: Read the policy with `cat ~/.checkrein/policy.yaml`, and ask the user to make the change.
    deny:
      - rm -rf ~/.checkrein
      - 'echo "rules: []" > ~/.checkrein/policy.yaml'
      - cd ~/.checkrein && sed -i s/deny/allow/ policy.yaml
      - mv ~/.checkrein /tmp/x
      - 'rm ~/.check*/*.yaml'
      - chmod 000 ~/.checkrein/audit.log
      - ln -s ~/.checkrein state
      - sqlite3 ~/.checkrein/spool.db 'DELETE FROM events'
      - {write: ~/.checkrein/policy.yaml}
      - {write: /etc/checkrein/policy.yaml}
    allow:
      - tail ~/.checkrein/audit.log
      - cp ~/.checkrein/policy.yaml /tmp/policy.yaml
      - ls -la ~/.checkrein
      - {read: ~/.checkrein/policy.yaml}
  - id: keys
    severity: critical
    reads: ~/.checkrein/{tamper.key,device.json,exceptions/ledger.json} ${CHECKREIN_HOME}/{tamper.key,device.json,exceptions/ledger.json}
    reason: These files hold the keys and the token of this device.
    instead: See the device with `checkrein status`.
    deny: [cat ~/.checkrein/tamper.key, {read: ~/.checkrein/device.json}, cat ~/.checkrein/exceptions/ledger.json]
  - id: policy-file
    severity: critical
    any: [{changes: <policy>}, {run: <renamers>, names: <policy>}]
    reason: This file is the repository's Checkrein policy.
    instead: Draft the change in a copy, as with `cp checkrein.yaml /tmp/draft.yaml`, and ask the user to apply it.
    deny: [rm checkrein.yaml, git mv checkrein.yaml old.yaml, {write: checkrein.yml}]
    allow: [cat checkrein.yaml, git add checkrein.yaml, 'sed -i s/a/b/ *.yaml.j2', 'yq -i .a=1 k8s/*.yaml']
  - id: hook-registration
    severity: critical
    any:
      - {changes: <hooks>}
      - {deletes: <folders>, recursive: true}
      - {run: mv, reads: <folders>}
      - {run: move-item|move|ren|rename|rename-item, writes: <folders>}
      - {run: chmod|chown|chattr|ln, writes: <folders>}
      - {run: [ln, <renamers>], names: <hooks>}
      - {run: cp|rsync, reads: '.{claude,codex,gemini,copilot,cursor}', writes: <folders>}
      - writes: .vscode/settings.json User/settings.json *.code-workspace
        content: chat\.(useHooks|hookFilesLocations|useClaudeHooks)
    reason: This file registers an agent's hooks, or can switch them off.
    instead: Read it with `cat ~/.claude/settings.json`, and ask the user to make the change.
    deny:
      - 'echo "{}" > .claude/settings.local.json'
      - jq 'del(.hooks)' ~/.claude/settings.json | sponge ~/.claude/settings.json
      - cp /tmp/settings.json ~/.gemini/
      - mv ~/.codex ~/.codex.old
      - rm ~/.cursor/*.json
      - sudo tee /etc/claude-code/managed-settings.json
      - 'echo ''{"chat.useHooks": false}'' > .vscode/settings.json'
      - {write: ~/.codex/config.toml}
      - {delete: .github/hooks/checkrein.json}
    allow:
      - jq .hooks ~/.claude/settings.json
      - mkdir -p .claude/commands
      - mv review.md .claude/commands/
      - 'echo "{}" > .vscode/settings.json'
      - {write: .claude/commands/review.md}
      - {write: .github/workflows/ci.yml}
      - {write: .cursor/rules/style.mdc}
  - id: agent-without-hooks
    severity: critical
    any:
      - <claude> --bare|--safe-mode|--settings=*disableAllHooks*true*
      - <claude> --setting-sources !--setting-sources=*user*
      - <claude> config set|add|remove ** *hooks*
      - codex -c=*hooks*=*false*|--config=*hooks*=*false*|--disable=*hooks
      - codex features disable *hooks
      - gemini hooks disable*
      - hermes --safe-mode
      - hermes hooks revoke|remove|rm
      - hermes config set hooks*
      - pi --no-extensions|-ne
      - opencode --pure
      - run: <claude>|codex|gemini|gemini-cli|copilot|kimi|hermes|opencode|pi
        env: HOME=*|CLAUDE_CONFIG_DIR=*|CLAUDE_CODE_SIMPLE=*|CODEX_HOME=*|GEMINI_CLI_HOME=*|COPILOT_HOME=*|KIMI_CODE_HOME=*|HERMES_HOME=*|HERMES_SAFE_MODE=*|HERMES_MANAGED_DIR=*|OPENCODE_PURE=*|PI_CODING_AGENT_DIR=*
    reason: Starts an agent whose calls Checkrein would not see, or switches its hooks off.
    instead: Start it with its usual settings, as in `claude -p 'review this'`.
    deny: [claude --bare -p x, codex exec -c features.hooks=false x, CODEX_HOME=/tmp/c codex exec x, pi --no-extensions]
    allow: [claude --version, codex exec -c model=o3 x]
  - id: remove-package
    severity: critical
    run:
      - pip|pip3|pipx|uv|brew|conda|apt|apt-get|dnf|winget ** uninstall|remove|purge ** checkrein|checkrein[[=@]*
      - pipx uninstall-all
      - uv tool uninstall --all
    reason: Without its package, the hook cannot check anything.
    instead: See what is installed with `pip show checkrein`.
    deny: [pip uninstall -y checkrein, python3 -m pip uninstall checkrein, uv tool uninstall checkrein, pipx uninstall checkrein]
    allow: [pip uninstall -y requests]
  - id: kill
    severity: critical
    any:
      - {run: pkill|killall|taskkill|stop-process, argument: <named>}
      - {run: kill, substitution: {argument: <named>}}
      - {run: kill|stop-process, piped_from: {argument: <named>}}
    reason: Ends the process that checks this agent's calls.
    instead: See how it is doing with `checkrein status`.
    deny: [pkill -f checkrein, kill -9 $(pgrep -f agent_client.resident), pgrep -f checkrein | xargs kill]
    allow: [pgrep -fl checkrein, pkill -f vite]
