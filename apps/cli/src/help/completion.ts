import { Argument, type Command, type Option } from "commander";

/** Each script passes the words up to the cursor to `postern __complete`, and offers files if that prints nothing. */
const SCRIPTS = {
  // COMP_WORDS would split a URL at its colons.
  bash: `_postern() {
  local line=\${COMP_LINE:0:COMP_POINT} words word rest
  read -ra words <<< "$line"
  [[ $line == *[[:space:]] ]] && words+=("")
  COMPREPLY=()
  while IFS=$'\\t' read -r word rest; do
    COMPREPLY+=("$word")
  done < <(command postern __complete -- "\${words[@]:1}" 2>/dev/null)
}
complete -o default -F _postern postern`,
  zsh: `_postern() {
  local -a found
  found=(\${(f)"$(command postern __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found//:/\\\\:}")
  found=("\${(@)found/$'\\t'/:}")
  if [[ -n $found ]]; then _describe postern found; else _files; fi
}
compdef _postern postern`,
  fish: `function __postern_complete
  set -l current (commandline -ct)
  set -l words (commandline -opc) "$current"
  set -l found (command postern __complete -- $words[2..-1] 2>/dev/null)
  if set -q found[1]
    printf '%s\\n' $found
  else
    __fish_complete_path "$current"
  end
end
complete -c postern -f -a '(__postern_complete)'`,
};

type Candidate = [word: string, description?: string];

/** What may follow `words`, which are the complete words after `postern`. */
function candidatesAfter(program: Command, words: readonly string[], wantsFlag: boolean): Candidate[] {
  let command = program;
  let awaitingValue: Option | undefined;
  let position = 0;
  for (const word of words) {
    // What follows is another program's command line.
    if (word === "--") return [];
    const next = command.commands.find((each) => each.name() === word);
    if (awaitingValue) awaitingValue = undefined;
    else if (word.startsWith("-")) awaitingValue = command.options.find((each) => each.long === word && each.required);
    else if (next) command = next;
    else position++;
  }
  const help = command.createHelp();
  if (awaitingValue) return awaitingValue.argChoices?.map((choice) => [choice]) ?? [];
  if (wantsFlag) return help.visibleOptions(command).map(({ long = "", description }) => [long, description]);
  if (command.commands.length === 0)
    return command.registeredArguments[position]?.argChoices?.map((choice) => [choice]) ?? [];
  return help.visibleCommands(command).map((each) => [each.name(), help.subcommandDescription(each)]);
}

export function addCompletion(program: Command): void {
  program
    .command("completion")
    .description('Print a script for tab completion. In bash or zsh, load it with: eval "$(postern completion SHELL)"')
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => console.log(SCRIPTS[shell]));
  program
    .command("__complete", { hidden: true })
    .argument("[words...]")
    .action((words: string[]) => {
      const begun = words.at(-1) ?? "";
      for (const candidate of candidatesAfter(program, words.slice(0, -1), begun.startsWith("-")))
        if (candidate[0].startsWith(begun)) console.log(candidate.join("\t"));
    });
}
