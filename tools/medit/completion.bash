# Implements Bash completion for medit by parsing the subcommands and options in the output of --help.
# shellcheck shell=bash

_complete_medit() {
  local current_word=${COMP_WORDS[COMP_CWORD]} previous_word=${COMP_WORDS[COMP_CWORD - 1]} completion_candidates=
  # Bash splits --quality=best into three words, of which the second is "=".
  [[ $previous_word != = ]] || previous_word=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current_word != = ]] || current_word=
  if ((COMP_CWORD == 1)); then
    completion_candidates=$("$1" --help | sed -nE 's/^  ([a-z]+) .*/\1/p; s/^  (-.,)?(--[a-z-]+).*/\2/p')
  elif [[ $current_word == -* ]]; then
    completion_candidates=$("$1" "${COMP_WORDS[1]}" --help | sed -nE 's/^  (-[^ ]+).*/\1/p' | tr , ' ')
  elif [[ $previous_word =~ ^--?[a-z-]+$ ]]; then
    completion_candidates=$("$1" "${COMP_WORDS[1]}" --help | sed -nE "s/^  ([^ ]*,)?${previous_word}[ ,][^{]*\{([a-z0-9,-]+)\}.*/\2/p" | tr , ' ')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$completion_candidates" -- "$current_word")
}
complete -o default -F _complete_medit medit
