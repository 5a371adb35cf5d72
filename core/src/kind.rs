named_enum! {
    /// A kind of name. Saves hold a kind's place in this list, so new ones go at the end.
    Kind {
        /// An attribute.
        Attribute = "attribute",
        /// A tag.
        Tag = "tag",
        /// A request parameter.
        Param = "parameter",
        /// A cooldown group.
        Group = "cooldown group",
        /// A damage definition.
        Damage = "damage definition",
        /// A projectile.
        Projectile = "projectile",
        /// An effect.
        Effect = "effect",
        /// An ability.
        Ability = "ability",
        /// A template.
        Template = "template",
    }
}
