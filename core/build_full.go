//go:build !serve

package core

const servingOnly = false
