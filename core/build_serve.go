//go:build serve

package core

// servingOnly has the linker drop every method whose request lacks the directive "abi:serving", and all that only they reach.
const servingOnly = true
