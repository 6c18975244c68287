package settings

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"ohmem/cmd/internal/shell"
	"ohmem/sync"
)

// Command returns a command line that works on this project from any directory.
func (p *Project) Command(args ...string) string { return commandIn(p.Root, p.Global(), args) }

// Command returns a command line that works on the linked vault from any directory.
func (l Link) Command(args ...string) string { return commandIn(l.Dir, l.Name == GlobalVault, args) }

func commandIn(root string, global bool, args []string) string {
	if global {
		return commandLine(append([]string{"--global"}, args...))
	}
	return commandLine(append([]string{"-C", root}, args...))
}

func commandLine(args []string) string {
	line := "ohmem"
	for _, arg := range args {
		line += " " + shell.Quote(arg)
	}
	return line
}

// WaysOut implements sync.PinGuide.
func (v *Vault) WaysOut(pinned, now sync.Pin) string {
	i, _, _ := v.identity() // it was read for the pin
	present, _ := v.account(i)
	id := i.values[ProjectID]
	if os.Getenv("OHMEM_PROJECT_ID") != "" && !v.Global() {
		id = ""
	}
	ways := "to go back, " + v.wayBack(i, pinned, now, present) + "; to start afresh with the new settings, run " + v.startAfresh(present.Name, id)
	if elsewhere := !present.leadsTo(pinned) || now.Key != pinned.Key; elsewhere && present.Name != "" && now.User == pinned.User {
		ways += "; to copy the published history to the new store, go back first and run `" + v.Command("copy-store", "--to", present.Name) + "`"
	}
	return ways
}

func (v *Vault) wayBack(i identity, pinned, now sync.Pin, present Account) string {
	switch {
	case present.leadsTo(pinned) && now.Project != pinned.Project:
		if os.Getenv("OHMEM_PROJECT_ID") != "" && !v.Global() {
			return "run `export OHMEM_PROJECT_ID=" + shell.Quote(pinned.Project) + "`"
		}
		return "run `" + v.Command("config", string(ProjectID), pinned.Project) + "`"
	case present.leadsTo(pinned) && now.Key == pinned.Key:
		return "undo the insteadOf or pushInsteadOf rule that `git config --show-origin --get-regexp '^url[.]'` shows"
	}
	if present.Name == "" {
		keyFile, explanation := keyFileFor(pinned, present)
		return fmt.Sprintf("run `export OHMEM_REMOTE=%s OHMEM_USER=%s OHMEM_ENDPOINT=%s OHMEM_KEY_FILE=%s`%s",
			shell.Quote(pinned.URL), shell.Quote(pinned.User), shell.Quote(pinned.Endpoint), shell.Quote(keyFile), explanation)
	}
	return v.signInAgain(i, pinned, present)
}

// howToChoose is the hint for a vault among several sign-ins. If none leads to its pin, a choice would not help.
func (v *Vault) howToChoose(i identity) string {
	accounts, _ := v.home.Accounts() // they have just been read
	if i.pinned() && len(i.choice(accounts)) == 0 {
		return fmt.Sprintf("no sign-in is for %s at %s, where these notes were first synced; to go back, %s; to start afresh with the sign-in NAME, run %s",
			i.pin.User, i.pin.URL, v.signInAgain(i, i.pin, Account{}), v.startAfresh("NAME", i.values[ProjectID]))
	}
	return "run `" + v.Command("config", string(AccountName), "NAME") + "`"
}

// keyFileFor returns the file of a pin's key, or a word that stands for it, since a pin has only a fingerprint.
func keyFileFor(pin sync.Pin, present Account) (file, explanation string) {
	switch {
	case pin.Key == "":
		return "", ""
	case present.hasKeyOf(pin):
		return present.Remote.KeyFile, ""
	}
	return "FILE", ", where FILE has the key " + pin.Key
}

func (v *Vault) signInAgain(i identity, pinned sync.Pin, present Account) string {
	accounts, _ := v.home.Accounts() // they have just been read
	if fitting := filter(accounts, func(a Account) bool { return a.leadsTo(pinned) && a.hasKeyOf(pinned) }); len(fitting) > 0 {
		return "run `" + v.Command("config", string(AccountName), fitting[0].Name) + "`"
	}
	keyFile, explanation := keyFileFor(pinned, present)
	name := unusedName(accounts) // other vaults may need the present sign-in, and copy-store does
	commands := []string{loginLine(pinned, present.Remote, keyFile, name)}
	if i.values[AccountName] != "" {
		commands = append(commands, v.Command("config", string(AccountName), name))
	}
	return "run " + inTurn(commands) + explanation
}

// loginLine signs in to a pinned place. What a pin does not record is taken from the present sign-in.
func loginLine(pin sync.Pin, present sync.Remote, keyFile, name string) string {
	args := []string{"login", pin.URL, "--user", pin.User, "--name", name}
	flags := [][]string{{"--endpoint", pin.Endpoint}, {"--key-file", keyFile}}
	if present.URL == pin.URL && present.Endpoint == pin.Endpoint {
		flags = append(flags, []string{"--region", present.Region}, []string{"--profile", present.Profile})
	}
	for _, flag := range flags {
		if flag[1] != "" {
			args = append(args, flag...)
		}
	}
	if _, err := (sync.Remote{URL: pin.URL, User: pin.User, Endpoint: pin.Endpoint}).Canonical(); err != nil {
		args = append(args, "--insecure-http") // nothing else is wrong with a place that was once accepted
	}
	if present.ReadOnly {
		args = append(args, "--read-only")
	}
	return commandLine(args)
}

func unusedName(accounts []Account) string {
	name := "earlier"
	for n := 2; slices.ContainsFunc(accounts, func(a Account) bool { return a.Name == name }); n++ {
		name = "earlier-" + strconv.Itoa(n)
	}
	return name
}

// startAfresh gives the commands by which a new vault in this one's place joins a project under a sign-in.
func (v *Vault) startAfresh(account, id string) string {
	return inTurn(append([]string{v.Command("detach")}, v.joinCommands(account, id)...)) +
		" (detach sets these notes aside, and prints the command that imports them)"
}

// joinCommands switch on a vault that detach has left. They set only what it could not work out itself.
func (p *Project) joinCommands(account, id string) (commands []string) {
	accounts, _ := p.home.Accounts() // a broken file is reported when sync is switched on
	if account != "" && (len(accounts) > 1 || p.Global()) {
		commands = append(commands, p.Command("config", string(AccountName), account))
	}
	if id != "" {
		commands = append(commands, p.Command("config", string(ProjectID), id))
	}
	return append(commands, p.Command("sync", "on"))
}

// accountName returns the name of the stored sign-in that the vault uses, or "" if it uses none.
func (v *Vault) accountName(i identity) string {
	a, _ := v.account(i)
	return a.Name
}

func inTurn(commands []string) string { return "`" + strings.Join(commands, "`, then `") + "`" }
