i18n.gettext('lanes', preset: 'glib')
