package daemon

func releaseTables() {}
