# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Completion for bash. Each command works out its own candidates, as lib/cli/completion.h describes.

_spile() {
	local line=${COMP_LINE:0:COMP_POINT} word=$2 kind stem candidates

	COMPREPLY=()
	{ read -r kind && IFS= read -r stem && mapfile -t candidates; } \
		< <("${1/#\~\//$HOME/}" --complete "$line" 2>/dev/null) || return 0
	case $kind in
	files) compopt -o default ;;
	folders) compopt -o dirnames ;;
	commands) compopt -o default && mapfile -t COMPREPLY < <(compgen -c -- "$word") ;;
	esac
	((${#candidates[@]})) || return 0

	# A list, which is of type '?', only shows the candidates. Otherwise they replace bash's word, which is not the stem.
	COMPREPLY=("${candidates[@]% }")
	((COMP_TYPE == 63 && ${#candidates[@]} > 1)) && return 0
	COMPREPLY=("${COMPREPLY[@]#"$stem"}")
	COMPREPLY=("${COMPREPLY[@]/#/"$word"}")
	[[ ${candidates[0]} == *' ' ]] && return 0

	# Bash closes an open quote after a sole candidate, but not after the start that two have in common.
	compopt -o nospace
	[[ ${#COMPREPLY[@]} == 1 && ${line%"$word"} == *[\'\"] ]] && COMPREPLY+=("${COMPREPLY[0]} ")
	return 0
}

complete -F _spile spile spile-run spile-report
