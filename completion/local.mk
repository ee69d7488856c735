# SPDX-License-Identifier: GPL-2.0-or-later
# The shells' completion.

bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = completion/spile.bash
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = completion/_spile
