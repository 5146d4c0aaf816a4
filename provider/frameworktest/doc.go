// Package frameworktest tests turnwash under Go agent frameworks, against the fakes
// of package providertest.
// It is a module of its own, so that turnwash depends on none of them.
package frameworktest
